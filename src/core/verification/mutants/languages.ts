// One table of tree-sitter node kinds for each language whose lines are mutated.

export interface Language {
  /** The build ships `tree-sitter-<grammar>.wasm`. */
  readonly grammar: string;
  readonly path: RegExp;
  /** Types are not checked statically and unused variables are legal, so a mutant may remove an expression. */
  readonly isDynamic: boolean;
  /** Comments, types, imports and annotations. */
  readonly ignored: readonly string[];
  /** Named functions and classes. */
  readonly definitions: readonly string[];
  readonly anonymousFunctions: readonly string[];
  /** Nodes with a condition, except loops. */
  readonly branches: readonly string[];
  readonly binaryExpressions: readonly string[];
  readonly calls: readonly string[];
  /** Nodes whose children are statements. */
  readonly blocks: readonly string[];
  /** Statements that can be deleted, besides calls. An expression statement counts as its expression. */
  readonly effects: readonly string[];
  readonly returns: readonly string[];
  /** A function returns the last expression of its body. */
  readonly hasImplicitReturn?: boolean;
  /** Argument lists and collection literals from which an element can be removed. */
  readonly lists: readonly string[];
  readonly strings: readonly string[];
  /** Inserted at the top of a mutated file. */
  readonly preamble?: string;
  disableStatement(statement: string): string;
  /** Returns an expression that is always `value`. */
  forceCondition(condition: string, value: boolean): string;
  /** Returns the empty value of the return type `type`, if one is known. */
  getEmptyValue(type: string | undefined): string | undefined;
  /** Returns `value` in a form that still uses the variables of `expression`. */
  discardExpression?(expression: string, value: string, type: string): string;
}

const splitKinds = (kinds: string): string[] => kinds.trim().split(/\s+/);

/** Keeps `condition` in the source, so that its variables and imports stay used. */
const guardCondition = (condition: string, value: boolean): string =>
  `(${value ? "true ||" : "false &&"} (${condition}))`;

const JAVASCRIPT: Language = {
  grammar: "javascript",
  path: /\.(?:[cm]?js|jsx)$/,
  isDynamic: true,
  ignored: splitKinds("comment hash_bang_line import_statement export_clause decorator jsx_text"),
  definitions: splitKinds("function_declaration generator_function_declaration method_definition class_declaration"),
  anonymousFunctions: splitKinds("arrow_function function_expression"),
  branches: splitKinds("if_statement ternary_expression"),
  binaryExpressions: ["binary_expression"],
  calls: splitKinds("call_expression new_expression"),
  blocks: splitKinds("program statement_block switch_case switch_default else_clause"),
  effects: splitKinds(`assignment_expression augmented_assignment_expression update_expression await_expression
    yield_expression unary_expression throw_statement continue_statement`),
  returns: ["return_statement"],
  lists: splitKinds("arguments array object"),
  strings: splitKinds("string template_string"),
  disableStatement: () => "{}",
  forceCondition: (_condition, value) => String(value),
  getEmptyValue: () => "undefined",
};

const TYPESCRIPT: Language = {
  ...JAVASCRIPT,
  grammar: "typescript",
  path: /\.[cm]?ts$/,
  ignored: [
    ...JAVASCRIPT.ignored,
    ...splitKinds(`type_annotation type_arguments type_parameters type_alias_declaration interface_declaration
      type_predicate_annotation asserts_annotation ambient_declaration function_signature method_signature
      abstract_method_signature implements_clause accessibility_modifier override_modifier readonly as satisfies
      type_identifier predefined_type literal_type union_type generic_type array_type object_type`),
  ],
  // Most mutants break type narrowing or leave a variable unused.
  preamble: "// @ts-nocheck\n",
};

const PYTHON: Language = {
  grammar: "python",
  path: /\.py$/,
  isDynamic: true,
  ignored: splitKinds(`comment type type_alias_statement type_parameter import_statement import_from_statement
    future_import_statement decorator assert_statement ->`),
  definitions: splitKinds("function_definition class_definition"),
  anonymousFunctions: ["lambda"],
  branches: splitKinds("if_statement elif_clause conditional_expression if_clause"),
  binaryExpressions: splitKinds("boolean_operator comparison_operator binary_operator"),
  calls: ["call"],
  blocks: splitKinds("module block"),
  effects: splitKinds(`assignment augmented_assignment await yield raise_statement delete_statement break_statement
    continue_statement`),
  returns: ["return_statement"],
  lists: splitKinds("argument_list list set tuple dictionary"),
  strings: splitKinds("string concatenated_string"),
  disableStatement: () => "pass",
  forceCondition: (_condition, value) => (value ? "True" : "False"),
  getEmptyValue: () => "None",
};

const RUBY: Language = {
  grammar: "ruby",
  path: /\.rb$/,
  isDynamic: true,
  ignored: splitKinds("comment heredoc_body"),
  definitions: splitKinds("method singleton_method class module"),
  anonymousFunctions: [],
  branches: splitKinds("if elsif unless if_modifier unless_modifier conditional"),
  binaryExpressions: ["binary"],
  calls: ["call"],
  blocks: splitKinds("program body_statement block_body then else do"),
  effects: splitKinds("assignment operator_assignment yield break next"),
  returns: ["return"],
  hasImplicitReturn: true,
  lists: splitKinds("argument_list array hash"),
  strings: ["string"],
  disableStatement: () => "nil",
  forceCondition: (_condition, value) => String(value),
  getEmptyValue: () => "nil",
};

const GO: Language = {
  grammar: "go",
  path: /\.go$/,
  isDynamic: false,
  ignored: splitKinds("comment package_clause import_declaration type_declaration parameter_list array_type"),
  definitions: splitKinds("function_declaration method_declaration"),
  anonymousFunctions: ["func_literal"],
  branches: ["if_statement"],
  binaryExpressions: ["binary_expression"],
  calls: ["call_expression"],
  blocks: ["statement_list"],
  effects: splitKinds("assignment_statement inc_statement dec_statement send_statement continue_statement"),
  returns: ["return_statement"],
  lists: [],
  strings: splitKinds("interpreted_string_literal raw_string_literal"),
  disableStatement: (statement) => `if false { ${statement} }`,
  forceCondition: guardCondition,
  getEmptyValue(type = "") {
    if (type === "bool") return "false";
    if (type === "string") return '""';
    if (/^(?:u?int\d*|float\d+|byte|rune)$/.test(type)) return "0";
    return /^(?:error$|any$|\*|\[\]|map\[)/.test(type) ? "nil" : undefined;
  },
  discardExpression: (expression, value, type) => `func(${type}) ${type} { return ${value} }(${expression})`,
};

const RUST: Language = {
  grammar: "rust",
  path: /\.rs$/,
  isDynamic: false,
  ignored: splitKinds(`line_comment block_comment use_declaration attribute_item inner_attribute_item struct_item
    enum_item type_item function_signature_item macro_definition parameters type_arguments type_parameters
    where_clause array_type visibility_modifier`),
  definitions: splitKinds("function_item impl_item mod_item"),
  anonymousFunctions: splitKinds("closure_expression async_block"),
  branches: splitKinds("if_expression match_pattern"),
  binaryExpressions: ["binary_expression"],
  calls: splitKinds("call_expression macro_invocation"),
  blocks: ["block"],
  effects: splitKinds("assignment_expression compound_assignment_expr try_expression await_expression"),
  returns: ["return_expression"],
  hasImplicitReturn: true,
  lists: [],
  strings: splitKinds("string_literal raw_string_literal"),
  disableStatement: (statement) => `if false { ${statement} }`,
  forceCondition: guardCondition,
  getEmptyValue: (type = "") =>
    /^(?:bool|[iuf](?:\d+|size)|String|&(?:'\w+ )?str|(?:Option|Vec)<.*)$/s.test(type)
      ? "Default::default()"
      : undefined,
  discardExpression: (expression, value) => `if false { ${expression} } else { ${value} }`,
};

const JAVA: Language = {
  grammar: "java",
  path: /\.java$/,
  isDynamic: false,
  ignored: splitKinds(`line_comment block_comment package_declaration import_declaration modifiers type_arguments
    type_parameters throws assert_statement`),
  definitions: splitKinds("method_declaration constructor_declaration class_declaration"),
  anonymousFunctions: ["lambda_expression"],
  branches: splitKinds("if_statement ternary_expression"),
  binaryExpressions: ["binary_expression"],
  calls: splitKinds("method_invocation object_creation_expression"),
  // Not `constructor_body`, which must assign the final fields.
  blocks: splitKinds("block switch_block_statement_group"),
  effects: splitKinds("assignment_expression update_expression continue_statement"),
  returns: ["return_statement"],
  lists: [],
  strings: ["string_literal"],
  disableStatement: (statement) => `{ if (false) ${statement} }`,
  forceCondition: guardCondition,
  getEmptyValue(type) {
    if (type === "boolean") return "false";
    return type && (/^(?:byte|short|char|int|long|float|double)$/.test(type) ? "0" : "null");
  },
};

export const LANGUAGES: readonly Language[] = [
  JAVASCRIPT,
  TYPESCRIPT,
  { ...TYPESCRIPT, grammar: "tsx", path: /\.tsx$/ },
  PYTHON,
  RUBY,
  GO,
  RUST,
  JAVA,
];

export const findLanguage = (path: string): Language | undefined =>
  LANGUAGES.find((language) => language.path.test(path));
