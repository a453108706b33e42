package worktree

import (
	"os"
	"runtime"
	"sync"
)

const (
	scratchBytes         = 256 << 20
	scratchBytesInMemory = 32 << 20
)

// scratch holds the copies that are made before a command, of files whose content git does not have.
// On disk it is one file that has no name, so that it goes with the process however that ends.
type scratch struct {
	inMemory bool

	mu     sync.Mutex
	file   *os.File
	memory [][]byte
	size   int64
}

func (s *scratch) limit() int64 {
	if s.inMemory {
		return scratchBytesInMemory
	}
	return scratchBytes
}

// put returns where the content is kept, unless there is no room for it.
func (s *scratch) put(content []byte) (place int64, kept bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.size+int64(len(content)) > s.limit() {
		return 0, false
	}
	if place = s.size; s.inMemory {
		place, s.memory = int64(len(s.memory)), append(s.memory, content)
	} else if s.write(content) != nil {
		return 0, false
	}
	s.size += int64(len(content))
	return place, true
}

func (s *scratch) write(content []byte) (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "aiui-"); err != nil {
			return err
		}
		_ = os.Remove(s.file.Name()) // Windows refuses while it is open, so reset tries again
	}
	_, err = s.file.WriteAt(content, s.size)
	return err
}

// get returns what put was given, or nil. The caller checks it against its digest.
func (s *scratch) get(place, size int64) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inMemory && place < int64(len(s.memory)) {
		return s.memory[place]
	}
	content := make([]byte, size)
	if _, err := s.file.ReadAt(content, place); err != nil {
		return nil
	}
	return content
}

// isWasteful reports whether much of the room is taken by copies that are not among the bytes in use.
func (s *scratch) isWasteful(inUse int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size-inUse > s.limit()/4
}

func (s *scratch) reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file != nil {
		_ = s.file.Close()
		if runtime.GOOS == "windows" {
			_ = os.Remove(s.file.Name())
		}
	}
	s.file, s.memory, s.size = nil, nil, 0
}
