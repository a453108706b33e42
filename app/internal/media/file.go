package media

import (
	"bufio"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	maxFileBytes = 2 << 30
	maxNameRunes = 255
)

// File is one attachment of a prompt. Its exported fields are final after Commit.
type File struct {
	Type string
	Size int64
	// Path is what the model should read. Original is set if that is a scaled copy.
	Path, Original string

	name    string
	store   ports.AttachmentStore
	uploads []ports.Upload // the original, then any scaled copy
	// writeErr is nil while the file takes writes. It is errCommitted after Commit. Any
	// other error means that the file has a gap or was discarded, and cannot be committed.
	writeErr error
	digest   []byte
}

var errCommitted = errors.New("the file went out with an earlier prompt")

// Create begins a file. The sender's name for it is only ever a label.
func Create(store ports.AttachmentStore, name, mediaType string) (*File, error) {
	upload, err := store.Create()
	if err != nil {
		return nil, notStored(err)
	}
	return &File{name: cleanName(name), Type: mediaType, store: store, uploads: []ports.Upload{upload}}, nil
}

func (f *File) Write(data []byte) (int, error) {
	if f.writeErr != nil {
		return 0, f.writeErr
	}
	if f.Size+int64(len(data)) > maxFileBytes {
		return 0, f.fail(fmt.Errorf("%w: one attachment may be %s", domain.ErrLimit, units.Bytes(maxFileBytes)))
	}
	f.digest = nil
	n, err := f.uploads[0].Write(data)
	f.Size += int64(n)
	if err != nil {
		return n, f.fail(notStored(err))
	}
	return n, nil
}

// Commit makes the file appear, with a scaled copy if it needs one. It may be called again.
func (f *File) Commit() error {
	if errors.Is(f.writeErr, errCommitted) {
		return nil
	}
	if f.writeErr != nil {
		return f.writeErr
	}
	if err := f.commit(); err != nil {
		return f.fail(err)
	}
	f.writeErr = errCommitted
	return nil
}

// Digest returns the SHA-256 of what was written. Its first call must come before Commit.
func (f *File) Digest() ([]byte, error) {
	if f.digest != nil {
		return f.digest, nil
	}
	if f.writeErr != nil {
		return nil, f.writeErr
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, f.content()); err != nil {
		return nil, notStored(err)
	}
	f.digest = hash.Sum(nil)
	return f.digest, nil
}

// Label returns the sender's name for a committed file, or one made from its type.
func (f *File) Label() string {
	if f.name != "" {
		return f.name
	}
	kind, _, _ := strings.Cut(f.Type, "/")
	if kind == "application" {
		kind = "file"
	}
	return kind + extensionOf(f.Type)
}

// Discard removes the file, committed or not.
func (f *File) Discard() {
	_ = f.fail(errors.New("the file was discarded"))
}

func (f *File) commit() error {
	head := make([]byte, min(f.Size, sniffBytes))
	if _, err := io.ReadFull(f.content(), head); err != nil {
		return notStored(err)
	}
	f.Type = typeOf(f.Type, f.name, head)
	types := []string{f.Type} // one for each of f.uploads
	if imageType(head) != "" {
		tooLarge, err := needsScaling(f.content())
		if err != nil {
			return err
		}
		if tooLarge {
			f.Type, err = f.addScaledCopy()
			if err != nil {
				return err
			}
			types = append(types, f.Type)
		}
	}
	for i, upload := range f.uploads {
		path, err := upload.Commit(extensionOf(types[i]))
		if err != nil {
			return notStored(err)
		}
		// The model reads the last upload. If there was one before it, that is the original.
		f.Original = f.Path
		f.Path = path
	}
	return nil
}

func (f *File) addScaledCopy() (mediaType string, err error) {
	scaled, err := Create(f.store, "", "")
	if err != nil {
		return "", err
	}
	f.uploads = append(f.uploads, scaled.uploads[0])
	buffered := bufio.NewWriterSize(scaled, 64<<10)
	mediaType, err = scale(buffered, f.content())
	if err != nil {
		return "", err
	}
	return mediaType, buffered.Flush()
}

func (f *File) content() io.Reader { return io.NewSectionReader(f.uploads[0], 0, f.Size) }

// fail removes the file, makes later calls return err, and returns err.
func (f *File) fail(err error) error {
	f.writeErr = err
	for _, upload := range f.uploads {
		upload.Discard()
	}
	return err
}

func notStored(err error) error { return fmt.Errorf("%w: %w", domain.ErrStorage, err) }

// cleanName makes a sender's file name fit to show: it drops any folders, turns control
// characters into spaces, and cuts it to length.
func cleanName(name string) string {
	runes := []rune(name[strings.LastIndexByte(name, '/')+1:])
	for i, c := range runes {
		if unicode.IsControl(c) {
			runes[i] = ' '
		}
	}
	return string(runes[:min(len(runes), maxNameRunes)])
}
