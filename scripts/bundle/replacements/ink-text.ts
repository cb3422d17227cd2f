// Ink's `exports` map has no entry for a single component.
export { default as Text } from "../../../node_modules/ink/build/components/Text.js";
