// Replaces string-width.
export { visibleWidth as default } from "@earendil-works/pi-tui";
