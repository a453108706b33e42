package quick

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/client"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// maxFileBytes is the server's limit on one attachment. Checking it here saves the upload.
const maxFileBytes = 2 << 30

// files is the open attachments of one prompt.
type files struct {
	open     []*os.File
	progress terminal.Progress
}

// openFiles opens every file first, so that a wrong name sends nothing.
func openFiles(paths []string) (*files, error) {
	f := &files{}
	for _, path := range paths {
		err := f.add(path)
		if err != nil {
			f.close()
			return nil, err
		}
	}
	return f, nil
}

func (f *files) add(path string) error {
	file, err := open(path)
	if err != nil {
		return err
	}
	f.open = append(f.open, file)
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return fmt.Errorf("%s is a folder; attach its files, or an archive of it", path)
	case info.Size() > maxFileBytes:
		return fmt.Errorf("%s is over the limit of %s for one attachment", path, units.Bytes(maxFileBytes))
	case info.Mode().IsRegular() && f.progress.Total >= 0:
		f.progress.Total += info.Size()
	default:
		f.progress.Total = -1
	}
	return nil
}

func open(path string) (*os.File, error) {
	if path == Stdin {
		return os.Stdin, nil
	}
	return os.Open(path)
}

func (f *files) close() {
	for _, file := range f.open {
		_ = file.Close()
	}
}

// attachments returns the files for a prompt. Reading them moves the progress bar.
func (f *files) attachments() []client.File {
	var attachments []client.File
	for _, file := range f.open {
		attachments = append(attachments, client.File{Name: filepath.Base(file.Name()), Content: countedReader{file, &f.progress}})
	}
	return attachments
}

type countedReader struct {
	source   io.Reader
	progress *terminal.Progress
}

func (r countedReader) Read(into []byte) (int, error) {
	n, err := r.source.Read(into)
	r.progress.Add(n)
	return n, err
}
