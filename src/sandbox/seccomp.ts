// Unix sockets stay connectable on a read-only mount, so Docker, a database or tmux could write on a command's behalf.
// This classic BPF program allows only the socket families that a network namespace isolates.

interface Abi {
  /** AUDIT_ARCH_* in linux/audit.h. */
  readonly audit: number;
  readonly socket: number;
  readonly socketpair: number;
}

const ABIS: Partial<Record<NodeJS.Architecture, Abi>> = {
  x64: { audit: 0xc000_003e, socket: 41, socketpair: 53 },
  arm64: { audit: 0xc000_00b7, socket: 198, socketpair: 199 },
};

const IO_URING_SETUP = 425;
/** x32 system calls have x64's audit value, and are distinguished by this bit. */
const X32_CALLS = 0x4000_0000;
const FAMILY = { inet: 2, inet6: 10, netlink: 16 };
const SOCKET_TYPE = { mask: 0xf, stream: 1, seqpacket: 5 };

/** Offsets into struct seccomp_data. Both ABIs are little-endian, so an argument starts with its low half. */
const FIELD = { call: 0, audit: 4, firstArgument: 16, secondArgument: 24 };
const OPCODE = { load: 0x20, and: 0x54, jumpIfEqual: 0x15, jumpIfAtLeast: 0x35, return: 0x06 };
const INSTRUCTION_BYTES = 8;

const ALLOW = 0x7fff_0000;
const ENOSYS = 0x0005_0000 | 38;
/** Used instead of the more common EPERM, so that a denial can be identified in a command's output. */
const EAFNOSUPPORT = 0x0005_0000 | 97;

type Instruction = readonly [opcode: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const load = (field: number): Instruction => [OPCODE.load, 0, 0, field];
const mask = (bits: number): Instruction => [OPCODE.and, 0, 0, bits];
const returnAction = (action: number): Instruction => [OPCODE.return, 0, 0, action];

function ifEqual(value: number, ...body: Instruction[]): Instruction[] {
  return [[OPCODE.jumpIfEqual, 0, body.length, value], ...body];
}

function ifAtLeast(value: number, ...body: Instruction[]): Instruction[] {
  return [[OPCODE.jumpIfAtLeast, 0, body.length, value], ...body];
}

function allowOnly(...values: number[]): Instruction[] {
  return [...values.flatMap((value) => ifEqual(value, returnAction(ALLOW))), returnAction(EAFNOSUPPORT)];
}

function buildProgram(abi: Abi): Instruction[] {
  const nativeCalls = [
    load(FIELD.call),
    ...ifAtLeast(X32_CALLS, returnAction(ENOSYS)),
    // io_uring can open sockets without a system call that this filter can inspect.
    ...ifEqual(IO_URING_SETUP, returnAction(ENOSYS)),
    ...ifEqual(abi.socket, load(FIELD.firstArgument), ...allowOnly(FAMILY.inet, FAMILY.inet6, FAMILY.netlink)),
    // Node uses socket pairs for child process pipes. Datagram pairs are denied because they can send to any address.
    ...ifEqual(
      abi.socketpair,
      load(FIELD.secondArgument),
      mask(SOCKET_TYPE.mask),
      ...allowOnly(SOCKET_TYPE.stream, SOCKET_TYPE.seqpacket),
    ),
    returnAction(ALLOW),
  ];
  return [load(FIELD.audit), ...ifEqual(abi.audit, ...nativeCalls), returnAction(ENOSYS)];
}

function encodeInstruction([opcode, skipIfTrue, skipIfFalse, operand]: Instruction): Buffer {
  const bytes = Buffer.alloc(INSTRUCTION_BYTES);
  bytes.writeUInt16LE(opcode, 0);
  bytes.writeUInt8(skipIfTrue, 2);
  bytes.writeUInt8(skipIfFalse, 3);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}

/** Returns the BPF program for `bwrap --seccomp`. Throws if `architecture` is not in `ABIS`. */
export function compileSocketFilter(architecture: NodeJS.Architecture): Buffer {
  const abi = ABIS[architecture];
  if (!abi) throw new Error(`no seccomp filter is defined for the ${architecture} architecture`);
  return Buffer.concat(buildProgram(abi).map(encodeInstruction));
}
