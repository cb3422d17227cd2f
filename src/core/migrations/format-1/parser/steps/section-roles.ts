/**
 * The role of a section determines whether its numbered items are steps.
 *
 * - `steps`: the items are the steps.
 * - `work`: the items are the steps, unless a `steps` section exists.
 * - `topic`: the items are not steps, unless the section is nested in the steps ("Tests", "Files").
 * - `aside`: the items are never steps.
 */
export type SectionRole = "steps" | "work" | "topic" | "aside";

const RISK_KEYWORDS = `risk* riesgo* risco* risque* rischi* risiko risiken risico* riscuri ryzyk* rizik* риск* ризик* κίνδυν* rủi
  caveats concerns pitfalls gotchas mitigation* tradeoffs trade-offs limitations
  风险 風險 リスク 懸念 위험 리스크 مخاطر ریسک סיכונים जोखिम ความเสี่ยง`;

/**
 * The first matching row wins, so "Verification steps" is an `aside`. `*` matches the rest of a word and `^` the start
 * of a title. A title in an unlisted language has no role, and the structure selects the steps.
 */
const ROLE_KEYWORDS: readonly (readonly [SectionRole, string])[] = [
  ["aside", RISK_KEYWORDS],
  [
    "aside",
    `verif* vérif* verifiz* weryfik* ^validation ^validate validación validação validazione validierung acceptance criteria
     done success comprobación überprüfung prüfung doğrulama проверк* перевірк* 验证 驗證 验收 検証 確認 검증 확인 تحقق`,
  ],
  [
    "aside",
    `question* preguntas perguntas domande fragen vragen pytania вопрос* assumption* supuestos annahmen hypothèses
     alternativ* ^option ^options opción opção вариант* decision* ^notes ^note notas hinweise findings finding current existing
     rollback reproduce reproduction scope non-goals future follow-up* prerequisites considerations ^edge
     问题 假设 注意 备选 回滚 質問 前提 질문 가정`,
  ],
  ["topic", "test tests testing validation options notes post-* pruebas testes testy тест* 测试 測試 テスト 테스트"],
  [
    "steps",
    `step steps step-by-step phase phases stage stages task tasks todo todos to-do milestone milestones
     paso pasos passo passos passi etapa etapas etapy etap étape étapes etapes fase fases fasi phasen tarea* tarefa* tâche*
     schritt *schritte aufgabe* stap stappen* steg trin krok kroki kroky pași adım* langkah* bước lépés*
     шаг шаги этап этапы задача задачи крок кроки етап* βήμα* خطوة خطوات مراحل שלב चरण ขั้นตอน
     步骤 步驟 阶段 階段 任务 手順 ステップ フェーズ タスク 段階 단계 절차 步`,
  ],
  [
    "work",
    `plan plano piano план implement* implément* implantação changes approach execution work solution fix cambios
     alterações mudanças modifications modifiche umsetzung* vorgehen* änderungen реализаци* изменения
     计划 計劃 計画 实施 实现 実装 作業 変更 구현 계획 작업`,
  ],
  [
    "topic",
    `goal goals objective* objetivo* objectif* obiettiv* ziel ziele цель цели context contexto contexte contesto kontext
     контекст background summary resumen résumé overview problem requirements constraints references cause
     files archivos arquivos fichiers dateien файлы 目标 目標 目的 背景 概要 概述 文件 ファイル 목표 배경 개요 파일`,
  ],
];

/** Scripts without spaces, or whose particles attach to a word. */
const UNSPACED_SCRIPT = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Arabic}\p{sc=Hebrew}]/u;
const WORD = /[\p{L}\p{M}][\p{L}\p{M}-]*/gu;
const CLAUSE_BREAK = /[(（:：,&/—–]| - | (?:and|with|y|e|et|und|и) |[与和及と]/;
const LINKING_WORD = /^(?:of|to|for|de|des|du|di)$/;
/** Only the first words determine the role, so "Steps to add a risk score" is not an `aside`. */
const MAX_SIGNIFICANT_WORDS = 3;

const ROLE_PATTERNS = ROLE_KEYWORDS.map(([role, words]) => ({ role, pattern: compileKeywords(words) }));
const RISK_PATTERN = compileKeywords(RISK_KEYWORDS);

/** Compiles `words` for input in which spaces surround every word, because `\b` supports only ASCII. */
function compileKeywords(words: string): RegExp {
  const addBoundaries = (word: string): string =>
    UNSPACED_SCRIPT.test(word) ? word : ` ${word} `.replace(/^ \*|\* $/, "").replace(" ^", "^ ");
  return new RegExp(words.split(/\s+/).map(addBoundaries).join("|"));
}

export function splitTitleWords(title: string): string[] {
  return title.toLowerCase().match(WORD) ?? [];
}

export function classifyTitle(title: string): SectionRole | undefined {
  for (const clause of title.toLowerCase().split(CLAUSE_BREAK, 2)) {
    const leadingWords = ` ${splitTitleWords(clause).slice(0, MAX_SIGNIFICANT_WORDS).join(" ")} `;
    const role = ROLE_PATTERNS.find(({ pattern }) => pattern.test(leadingWords))?.role;
    // "Next steps" often lists follow-up work that is not part of this plan.
    if (role) return role === "steps" && leadingWords.startsWith(" next ") ? "work" : role;
  }
  return undefined;
}

function getFirstClauseWords(title: string): string[] {
  return splitTitleWords(title.split(CLAUSE_BREAK, 1).join(""));
}

/** Returns true for "Risks" and "Risks and mitigations", but false for "Risk scoring". */
export function isRisksTitle(title: string): boolean {
  const words = getFirstClauseWords(title);
  return words.length === 1 && RISK_PATTERN.test(` ${words[0]} `);
}

/** Returns true for "Open questions" and "How to verify", but false for a task such as "Migrate existing users". */
export function isGenericSectionTitle(title: string): boolean {
  const words = getFirstClauseWords(title);
  return words.length <= 2 || LINKING_WORD.test(words[1] ?? "") || /^(?:risks|steps)$/.test(words.at(-1) ?? "");
}
