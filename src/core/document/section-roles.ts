import { LETTERS } from "./numbering.ts";

/**
 * The role of a section determines whether its list items are steps.
 *
 * - `steps`: the items are the steps.
 * - `work`, `files`: the items are the steps, unless a higher-ranked list exists.
 * - `tests`: the items are not steps, unless the section is nested in an implementation section.
 * - `topic`: the items are not steps, but a subsection may contain steps.
 * - `aside`, `risks`, `excluded`: neither the section nor its subsections contain steps.
 */
export type SectionRole = "steps" | "work" | "files" | "tests" | "topic" | "aside" | "risks" | "excluded";

/**
 * The first matching row applies: "Verification steps" is an `aside`. `*` matches the rest of a word, `^` the start of
 * a title and `_` a space. A title in an unlisted language has no role, and the structure selects the steps.
 */
const ROLE_KEYWORDS: readonly (readonly [SectionRole, string])[] = [
  [
    "excluded",
    `out_of_scope out-of-scope non-goals not_doing not_in not_included not_to not_chang* not_modif* not_touch* no_change*
     unchanged untouched 対象外 スコープ外 范围外`,
  ],
  [
    "risks",
    `risk* riesgo* risco* risque* rischi* risiko risiken risico* riscuri ryzyk* rizik* риск* ризик* κίνδυν* rủi
     caveats concerns pitfalls gotchas mitigation* tradeoffs trade-offs limitations
     风险 風險 リスク 懸念 위험 리스크 مخاطر ریسک סיכונים जोखिम ความเสี่ยง`,
  ],
  [
    "aside",
    `verif* vérif* verifiz* weryfik* ^validation ^validate validación validação validazione validierung acceptance criteria
     done completion success qa comprobación überprüfung prüfung doğrulama проверк* перевірк*
     验证 驗證 验收 検証 確認 검증 확인 تحقق
     question* unknowns preguntas perguntas domande fragen vragen pytania вопрос* assumption* supuestos annahmen hypothèses
     alternativ* ^option ^options opción opção вариант* decision* ^notes ^note notas hinweise scenario* example* ^usage
     rollback reproduce reproduction future follow-up* deferred prerequisites considerations ^edge outcomes
     假设 注意 备选 回滚 質問 前提 判断 질문 가정`,
  ],
  ["tests", "test tests testing validation options notes post-* pruebas testes testy тест* 测试 測試 テスト 테스트"],
  ["topic", "current existing finding* reference* related relevant patterns reuse* ^read 问题 現状 参考"],
  ["files", "file files archivos arquivos fichiers dateien файлы 文件 ファイル 파일"],
  [
    "steps",
    `step steps step-by-step phase phases stage stages task tasks todo todos to-do to-dos milestone milestones
     paso pasos passo passos passi etapa etapas etapy etap étape étapes etapes fase fases fasi phasen tarea* tarefa* tâche*
     schritt *schritte aufgabe* stap stappen* steg trin krok kroki kroky pași adım* langkah* bước lépés*
     шаг шаги этап этапы задача задачи крок кроки етап* βήμα* خطوة خطوات مراحل שלב चरण ขั้นตอน
     步骤 步驟 阶段 階段 任务 手順 ステップ フェーズ タスク 段階 단계 절차 步`,
  ],
  [
    "work",
    `plan plano piano план implement* implément* implantação change changes approach execution work solution fix fixes
     progress part cambios alterações mudanças modifications modifiche umsetzung* vorgehen* änderungen реализаци* изменения
     计划 計劃 計画 实施 实现 実装 作業 変更 修正 구현 계획 작업`,
  ],
  [
    "topic",
    `goal goals objective* objetivo* objectif* obiettiv* ziel ziele цель цели context contexto contexte contesto kontext
     контекст background summary resumen résumé overview purpose motivation problem problems requirements constraints cause
     scope structure outline flow behavior behaviour principles benefits why analysis evidence sources dependencies
     目标 目標 目的 背景 概要 概述 コンテキスト 목표 배경 개요`,
  ],
];

/** A regular expression alternation of the verbs that start a change request. */
export const CHANGE_VERBS =
  `add adjust append bump change convert create delete drop edit expose extend extract fix implement
  introduce migrate modify move patch refactor register remove rename replace rewrite split update wire write`
    .split(/\s+/)
    .join("|");

/** Scripts without spaces, or whose particles attach to a word: Hebrew, Arabic, Thai, Chinese, Japanese, Korean. */
const UNSPACED_SCRIPT = /[\u0590-\u06ff\u0e00-\u0e7f\u3040-\ud7ff]/;
const WORD = new RegExp(`[${LETTERS}][${LETTERS}-]*`, "g");
const CODE = /`[^`]*`|\S\.[a-z]\S*/g;
const CLAUSE_BREAK = /[(（:：,&/—–]| - | (?:and|with|y|e|et|und|и) |[与和及と]/;
const INSTRUCTION = new RegExp(String.raw`^\W*(?:${CHANGE_VERBS}) \S+ \S`, "i");
const CHANGE_VERB = new RegExp(String.raw`^\W*(?:${CHANGE_VERBS})\b`, "i");
/** Only the first words determine the role, so "Steps to add a risk score" is not a `risks` section. */
const MAX_SIGNIFICANT_WORDS = 3;
const MAX_SIGNIFICANT_CHARACTERS = 200;

const ROLE_PATTERNS = ROLE_KEYWORDS.map(([role, words]) => ({ role, pattern: compileKeywords(words) }));

/** Compiles `words` for input in which spaces surround every word, because `\b` supports only ASCII. */
function compileKeywords(words: string): RegExp {
  const addBoundaries = (word: string): string =>
    UNSPACED_SCRIPT.test(word) ? word : ` ${word} `.replace(/^ \*|\* $/, "").replace(" ^", "^ ");
  return new RegExp(words.split(/\s+/).map(addBoundaries).join("|").replaceAll("_", " "));
}

export function splitTitleWords(title: string): string[] {
  return title.toLowerCase().match(WORD) ?? [];
}

/** Returns the role of `title`. Keywords in an instruction ("Add email verification") or in code are ignored. */
export function classifyTitle(title: string): SectionRole | undefined {
  if (INSTRUCTION.test(title)) return undefined;
  for (const clause of title
    .slice(0, MAX_SIGNIFICANT_CHARACTERS)
    .replace(CODE, "x")
    .toLowerCase()
    .split(CLAUSE_BREAK, 2)) {
    const leadingWords = ` ${splitTitleWords(clause).slice(0, MAX_SIGNIFICANT_WORDS).join(" ")} `;
    const role = ROLE_PATTERNS.find(({ pattern }) => pattern.test(leadingWords))?.role;
    // "Next steps" often lists follow-up work that is not part of this plan.
    if (role) return role === "steps" && leadingWords.startsWith(" next ") ? undefined : role;
  }
  return undefined;
}

const TASK_LABEL = /^(?:task|todo|tarea|tarefa|tâche|aufgabe|задача|任务|タスク)$/;

/** Returns whether `label` ("Task") always denotes work. "Step" and "Phase" also label test and rollback procedures. */
export function isTaskLabel(label: string | undefined): boolean {
  return TASK_LABEL.test(label ?? "");
}

/** Returns whether `title` starts with a change verb, such as "Add the schema". */
export function isChangeInstruction(title: string): boolean {
  return CHANGE_VERB.test(title);
}

/** Returns whether a section with `role`, including its subsections, contains no implementation work. */
export function isSupplementaryRole(role: SectionRole | undefined): boolean {
  return role === "aside" || role === "risks" || role === "excluded";
}

export function isImplementationRole(role: SectionRole | undefined): boolean {
  return role === "steps" || role === "work" || role === "files";
}
