//go:build unix && !linux

package nowait

import "syscall"

// Only Linux has stable system call numbers, so these go through the scheduler after all.
const supported = true

func read(fd uintptr, into []byte) (int, error)  { return syscall.Read(int(fd), into) }
func write(fd uintptr, data []byte) (int, error) { return syscall.Write(int(fd), data) }
