package migrate

import (
	"debug/elf"
	"encoding/binary"
	"path"
)

// The image's only program copies one file. It is assembled here, from a dozen system calls, so that a migration
// needs no base image and no compiler, and works for every node from any machine.

// Linux's constants, which are the same on both architectures.
const (
	atWorkingDir  = -100
	readOnly      = 0
	writeAndClear = 0x241 // O_WRONLY | O_CREAT | O_TRUNC
	seekData      = 3
	everything    = 1 << 30
)

// syscall is a system call's number on amd64 and on arm64.
type syscall struct{ amd64, arm64 int32 }

var (
	sysWrite    = syscall{1, 64}
	sysClose    = syscall{3, 57}
	sysLseek    = syscall{8, 62}
	sysSendfile = syscall{40, 71}
	sysExit     = syscall{231, 94}
	sysUmask    = syscall{95, 166}
	sysOpenat   = syscall{257, 56}
	sysMkdirat  = syscall{258, 34}
)

// emitter returns a static executable that copies from to to, for any user to edit.
func emitter(cpu processor, from, to string) []byte {
	const loadAddress, headers = 0x400000, 64 + 2*56
	file := make([]byte, headers)
	text := func(s string) int32 {
		address := loadAddress + len(file)
		file = append(append(file, s...), make([]byte, 4-len(s)%4)...) // It ends in a zero, and code stays aligned.
		return int32(address)
	}
	call := func(number syscall, args ...int32) { file = cpu.call(file, number, args) }
	expect := func(result int8, otherwise int) { file = cpu.jumpUnless(file, result, otherwise) }

	complaint := "cannot copy " + from + " to " + to + "\n"
	message, source, dir, target := text(complaint), text(from), text(path.Dir(to)), text(to)

	fail := len(file)
	call(sysWrite, 2, message, int32(len(complaint)))
	call(sysExit, 1)

	// Kratix before v0.67 writes the file itself, as root. That serves, unless it had no dependencies to put there.
	supplied := len(file)
	const longerThanEmpty = 8
	call(sysOpenat, atWorkingDir, target, readOnly, 0)
	expect(1, fail)
	call(sysLseek, 1, longerThanEmpty, seekData)
	expect(longerThanEmpty, fail)
	call(sysExit, 0)

	// Descriptors 0 and 1 are closed first, so that the two files get those numbers.
	start := len(file)
	call(sysUmask, 0)
	call(sysMkdirat, atWorkingDir, dir, 0o777)
	call(sysClose, 0)
	call(sysClose, 1)
	call(sysOpenat, atWorkingDir, source, readOnly, 0)
	expect(0, fail)
	call(sysOpenat, atWorkingDir, target, writeAndClear, 0o666)
	expect(1, supplied)
	call(sysSendfile, 1, 0, 0, everything)
	call(sysSendfile, 1, 0, 0, everything)
	expect(0, fail) // Nothing is left.
	call(sysExit, 0)

	size := uint64(len(file))
	_, _ = binary.Encode(file, binary.LittleEndian, struct { // The room is there.
		Header   elf.Header64
		Segments [2]elf.Prog64
	}{
		elf.Header64{
			Ident: [elf.EI_NIDENT]byte{0x7f, 'E', 'L', 'F', byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)},
			Type:  uint16(elf.ET_EXEC), Machine: uint16(cpu.machine()), Version: uint32(elf.EV_CURRENT),
			Entry: uint64(loadAddress + start), Phoff: 64, Ehsize: 64, Phentsize: 56, Phnum: 2,
		},
		[2]elf.Prog64{
			{Type: uint32(elf.PT_LOAD), Flags: uint32(elf.PF_R | elf.PF_X), Vaddr: loadAddress, Filesz: size, Memsz: size, Align: 1 << 16},
			{Type: uint32(elf.PT_GNU_STACK), Flags: uint32(elf.PF_R | elf.PF_W)},
		},
	})
	return file
}

// processor appends machine code.
type processor interface {
	machine() elf.Machine
	// call makes a system call with up to four arguments, which the kernel takes as 32-bit values.
	call(code []byte, number syscall, args []int32) []byte
	// jumpUnless goes back to an offset in code unless the last call returned result.
	jumpUnless(code []byte, result int8, offset int) []byte
}

var processors = map[string]processor{"amd64": amd64{}, "arm64": arm64{}}

type amd64 struct{}

func (amd64) machine() elf.Machine { return elf.EM_X86_64 }

func (amd64) call(code []byte, number syscall, args []int32) []byte {
	moves := [][]byte{{0xbf}, {0xbe}, {0xba}, {0x41, 0xba}} // mov edi, esi, edx, r10d
	for i, arg := range args {
		code = binary.LittleEndian.AppendUint32(append(code, moves[i]...), uint32(arg))
	}
	code = binary.LittleEndian.AppendUint32(append(code, 0xb8), uint32(number.amd64)) // mov eax
	return append(code, 0x0f, 0x05)                                                   // syscall
}

func (amd64) jumpUnless(code []byte, result int8, offset int) []byte {
	code = append(code, 0x48, 0x83, 0xf8, byte(result), 0x0f, 0x85) // cmp rax; jne
	return binary.LittleEndian.AppendUint32(code, uint32(offset-len(code)-4))
}

type arm64 struct{}

func (arm64) machine() elf.Machine { return elf.EM_AARCH64 }

func (arm64) call(code []byte, number syscall, args []int32) []byte {
	move := func(register int, value int32) {
		code = binary.LittleEndian.AppendUint32(code, 0x52800000|uint32(uint16(value))<<5|uint32(register))     // movz
		code = binary.LittleEndian.AppendUint32(code, 0x72a00000|uint32(uint16(value>>16))<<5|uint32(register)) // movk, lsl 16
	}
	for i, arg := range args {
		move(i, arg)
	}
	move(8, number.arm64)
	return binary.LittleEndian.AppendUint32(code, 0xd4000001) // svc 0
}

func (arm64) jumpUnless(code []byte, result int8, offset int) []byte {
	code = binary.LittleEndian.AppendUint32(code, 0xf100001f|uint32(result)<<10)                      // cmp x0
	return binary.LittleEndian.AppendUint32(code, 0x54000001|uint32((offset-len(code))/4&0x7ffff)<<5) // b.ne
}
