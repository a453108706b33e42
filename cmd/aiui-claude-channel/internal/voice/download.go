package voice

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/cmd/aiui-claude-channel/internal/terminal"
)

// stallTimeout is how long a download may go without a byte.
const stallTimeout = time.Minute

// modelURL is where whisper.cpp's makers publish a model. HF_ENDPOINT names a mirror, as for the hub's own clients.
func modelURL(file string) string {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return hub + "/ggerganov/whisper.cpp/resolve/main/" + file
}

// download fetches url to path, which appears only once it matches the hub's checksum.
func download(ctx context.Context, url, path string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing came for %.0f s", stallTimeout.Seconds())) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the hub answered %s", response.Status)
	}
	want, err := statedChecksum(response)
	if err != nil {
		return err
	}

	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	hash, progress := sha256.New(), &terminal.Progress{Total: response.ContentLength, Verb: "downloading"}
	defer progress.End()
	_, err = io.Copy(io.MultiWriter(partial, hash, counter(func(bytes int) {
		stall.Reset(stallTimeout)
		progress.Add(bytes)
	})), response.Body)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	if got := hash.Sum(nil); !bytes.Equal(got, want) {
		return fmt.Errorf("its SHA-256 checksum is %x, and the hub states %x", got, want)
	}
	return os.Rename(partial.Name(), path)
}

// statedChecksum returns the SHA-256 that the hub gives for a file. That is the X-Linked-Etag
// of its redirect to storage, whose own ETag is something else. A mirror that does not redirect has it as the ETag.
func statedChecksum(response *http.Response) ([]byte, error) {
	tag := response.Header.Get("ETag")
	for hop := response; hop != nil; hop = hop.Request.Response {
		tag = cmp.Or(hop.Header.Get("X-Linked-Etag"), tag)
	}
	sum, err := hex.DecodeString(strings.Trim(strings.TrimPrefix(tag, "W/"), `"`))
	if err != nil || len(sum) != sha256.Size {
		return nil, errors.New("the hub states no SHA-256 checksum for it")
	}
	return sum, nil
}

// counter is a writer that is told only how many bytes came.
type counter func(bytes int)

func (c counter) Write(data []byte) (int, error) {
	c(len(data))
	return len(data), nil
}
