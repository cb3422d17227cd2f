import { describe, expect, test } from "vitest";
import { compileSocketFilter } from "../../src/sandbox/seccomp.ts";

/** Interprets the BPF `filter`, so that every architecture's filter can be tested on any machine. */
function isAllowed(filter, audit, call, first = 0, second = 0) {
  const data = { 0: call, 4: audit, 16: first, 24: second };
  let value = 0;
  for (let offset = 0; ; offset += 8) {
    const [opcode, operand] = [filter.readUInt16LE(offset), filter.readUInt32LE(offset + 4)];
    const jump = (condition) => 8 * filter[offset + (condition ? 2 : 3)];
    if (opcode === 0x06) return operand === 0x7fff_0000;
    if (opcode === 0x20) value = data[operand];
    else if (opcode === 0x54) value &= operand;
    else if (opcode === 0x15) offset += jump(value === operand);
    else if (opcode === 0x35) offset += jump(value >= operand);
    else throw new Error(`unknown opcode ${opcode}`);
  }
}

const createRange = (count) => Array.from({ length: count }, (_, index) => index);

describe.each([
  { architecture: "x64", audit: 0xc000_003e, compatibility: 0x4000_0003, socket: 41, socketpair: 53 },
  { architecture: "arm64", audit: 0xc000_00b7, compatibility: 0x4000_0028, socket: 198, socketpair: 199 },
])("the filter for $architecture", ({ architecture, audit, compatibility, socket, socketpair }) => {
  const filter = compileSocketFilter(architecture);

  test("restricts only socket, socketpair and io_uring_setup", () => {
    expect(createRange(500).filter((call) => !isAllowed(filter, audit, call))).toEqual([socket, socketpair, 425]);
  });

  test("opens only inet, inet6 and netlink sockets", () => {
    expect(createRange(64).filter((family) => isAllowed(filter, audit, socket, family))).toEqual([2, 10, 16]);
  });

  test("pairs only stream and seqpacket sockets, whatever their flags", () => {
    const SOCK_CLOEXEC = 0x8_0000;
    expect(createRange(16).filter((type) => isAllowed(filter, audit, socketpair, 1, type | SOCK_CLOEXEC))).toEqual([
      1, 5,
    ]);
  });

  test("refuses the calls of other ABIs", () => {
    expect([isAllowed(filter, compatibility, 1), isAllowed(filter, audit, 0x4000_0001)]).toEqual([false, false]);
  });
});

test("throws for an unsupported architecture", () => {
  expect(() => compileSocketFilter("riscv64")).toThrow("riscv64");
});
