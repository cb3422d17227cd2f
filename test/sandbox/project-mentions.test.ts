import { expect, test } from "vitest";
import { mentionsProjectPath } from "../../src/sandbox/workspace/project-mentions.ts";

const WINDOWS = {
  project: "C:\\Users\\Ada\\My App",
  home: "C:\\Users\\Ada",
  platform: "win32",
  getRealPath: (file) => file.replace(/^d:\/junction/, "C:\\Users\\Ada\\My App"),
};

test.for([
  String.raw`node "C:\Users\Ada\My App\test.js"`,
  String.raw`node "c:\\users\\ada\\my app\\test.js"`,
  "node 'C:/Users/Ada/My App/test.js'",
  String.raw`cd /c/Users/Ada/My\ App && npm test`,
  'npm test --prefix="/C/users/ada/my app"',
  'cd "/mnt/c/Users/Ada/My App"',
  'cd /cygdrive/c/Users/Ada/"My App"',
  String.raw`cd "/c/Users\Ada\My App"`,
  'PATH=/usr/bin:"/c/Users/Ada/My App/bin" make',
  'cd ~/"My App"',
  'cd "$USERPROFILE/My App"',
  String.raw`cd "$env:USERPROFILE\My App"`,
  "node /d/junction/test.js",
])("on Windows, %s names the project", (command) => {
  expect(mentionsProjectPath(command, WINDOWS)).toBe(true);
});

test.for(["npm test > /dev/null", "node src/c/test.js", 'cd "/d/Users/Ada/My App"', "/c/Users/Ada/bin/tool ./src"])(
  "on Windows, %s does not name the project",
  (command) => {
    expect(mentionsProjectPath(command, WINDOWS)).toBe(false);
  },
);
