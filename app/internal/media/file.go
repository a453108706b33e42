package media

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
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
	// Note, if set, says that the file is not what it was sent as.
	Note string
	// Derived has the paths of what AddDerived has stored.
	Derived []string

	name      string
	extension string
	store     ports.AttachmentStore
	uploads   []ports.Upload // the original, then all that was made from it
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
// If ctx ends first, the file is removed, and the error wraps the cause.
func (f *File) Commit(ctx context.Context) error {
	if errors.Is(f.writeErr, errCommitted) {
		return nil
	}
	if f.writeErr != nil {
		return f.writeErr
	}
	if err := f.commit(ctx); err != nil {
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
	stem, _, _ := strings.Cut(f.Type, "/")
	if stem == "application" {
		stem = "file"
	}
	return stem + f.extension
}

// Discard removes the file, committed or not.
func (f *File) Discard() {
	_ = f.fail(errors.New("the file was discarded"))
}

// Release lets the store remove the file, and all that was made from it.
func (f *File) Release() {
	for _, upload := range f.uploads {
		upload.Release()
	}
}

// AddDerived stores something that was made from a committed file, under a name that
// ends in suffix, and returns its path. It is removed with the file.
func (f *File) AddDerived(suffix string, content []byte) (string, error) {
	upload, err := f.store.Create()
	if err != nil {
		return "", notStored(err)
	}
	path := ""
	if _, err = upload.Write(content); err == nil {
		path, err = upload.Commit(suffix)
	}
	if err != nil {
		upload.Discard()
		return "", notStored(err)
	}
	f.uploads, f.Derived = append(f.uploads, upload), append(f.Derived, path)
	return path, nil
}

// IsRecording reports whether a committed file is audio or video.
func (f *File) IsRecording() bool { return isRecording(f.Type) }

func (f *File) commit(ctx context.Context) error {
	head := make([]byte, min(f.Size, headBytes))
	if _, err := io.ReadFull(f.content(), head); err != nil {
		return notStored(err)
	}
	var found kind
	found, f.Note = identify(head, f.Type, f.name)
	var scaled *File
	var err error
	switch {
	case isImage(found.mediaType):
		scaled, err = f.scaleIfOversized(ctx, found.mediaType)
	case found.mediaType == pdfType:
		err = checkPDF(f.content())
	}
	if errors.Is(err, errDamaged) || errors.Is(err, errUnscalable) {
		f.Note = fmt.Sprintf("It begins as %s, but %v, so do not read it as one.", found.mediaType, err)
		found, err = neutral, nil
	}
	if err != nil {
		return err
	}
	if err := f.appear(f.uploads[0], found); err != nil || scaled == nil {
		return err
	}
	f.Original = f.Path
	return f.appear(scaled.uploads[0], kindOfType(scaled.Type, ""))
}

// appear commits an upload as the one that the model should read.
func (f *File) appear(upload ports.Upload, as kind) error {
	path, err := upload.Commit(as.extension)
	if err != nil {
		return notStored(err)
	}
	f.Path, f.Type, f.extension = path, as.mediaType, as.extension
	return nil
}

// scaleIfOversized returns a scaled copy, not yet committed, or nil if the image needs none.
func (f *File) scaleIfOversized(ctx context.Context, mediaType string) (*File, error) {
	p, err := openPicture(mediaType, f.content())
	if err != nil || !p.oversized {
		return nil, err
	}
	scaled, err := Create(f.store, "", "")
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewWriterSize(scaled, 64<<10)
	scaled.Type, err = p.scale(ctx, buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		scaled.Discard()
		return nil, err
	}
	f.uploads = append(f.uploads, scaled.uploads[0])
	return scaled, nil
}

func (f *File) content() *io.SectionReader { return io.NewSectionReader(f.uploads[0], 0, f.Size) }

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
