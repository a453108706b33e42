package nowait

import (
	"syscall"
	"unsafe"
)

const supported = true

func read(fd uintptr, into []byte) (int, error) { return direct(syscall.SYS_READ, fd, into) }

func write(fd uintptr, data []byte) (int, error) {
	if len(data) > smallBytes {
		return syscall.Write(int(fd), data)
	}
	return direct(syscall.SYS_WRITE, fd, data)
}

func direct(call, fd uintptr, buffer []byte) (int, error) {
	n, _, errno := syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
