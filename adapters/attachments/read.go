package attachments

import (
	"io"
	"io/fs"
	"os"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

var _ ports.AttachmentReader = (*Store)(nil)

// Read implements [ports.AttachmentReader], also on a zero Store. It refuses a link or a device that has taken a stored file's place.
func (*Store) Read(path string) (io.ReadSeekCloser, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}
