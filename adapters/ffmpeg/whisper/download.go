package whisper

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

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/terminal"
)

// stallTimeout is how long a download may go without a byte.
const stallTimeout = time.Minute

var errMismatch = errors.New("it is damaged")

// modelURL is where whisper.cpp's makers publish a model. HF_ENDPOINT names a mirror, as for the hub's own clients.
func modelURL(file string) string {
	hub := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	return hub + "/ggerganov/whisper.cpp/resolve/main/" + file
}

// download fetches url to path, which appears only once it matches the hub's checksum.
// What has come is kept beside path, so that a later call goes on from there.
func download(ctx context.Context, url, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial := path + ".partial"
	furthest := sizeOf(partial)
	isFromEarlier := furthest > 0
	for {
		want, err := fetchRest(ctx, url, partial, sizeOf(partial))
		if err == nil {
			err = verify(partial, want)
		}
		switch {
		case err == nil:
			return os.Rename(partial, path)
		case errors.Is(err, errMismatch):
			// The hub may have another file by now than the one that an earlier run began.
			if removal := os.Remove(partial); removal != nil || !isFromEarlier {
				return err
			}
			isFromEarlier, furthest = false, 0
		case ctx.Err() == nil && sizeOf(partial) > furthest: // it broke off, but is getting somewhere
			furthest = sizeOf(partial)
		case sizeOf(partial) > 0:
			return fmt.Errorf("%w; run the command again to go on from there", err)
		default:
			return err
		}
	}
}

// fetchRest writes what url has from offset on into the file at path, and returns the checksum of the whole.
func fetchRest(ctx context.Context, url, path string, offset int64) (checksum []byte, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("nothing came for %.0f s", stallTimeout.Seconds())) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	flags := os.O_WRONLY | os.O_CREATE
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK: // a mirror may ignore the range
		offset, flags = 0, flags|os.O_TRUNC
	case http.StatusRequestedRangeNotSatisfiable: // nothing is left, or the file has changed
		checksum, _ = statedChecksum(response) // with none, what is here does not match, and is fetched anew
		return checksum, nil
	default:
		return nil, fmt.Errorf("the hub answered %s", response.Status)
	}
	if checksum, err = statedChecksum(response); err != nil {
		return nil, err
	}

	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	progress := &terminal.Progress{Total: offset + response.ContentLength, Verb: "downloading"}
	progress.Add(int(offset))
	defer progress.End()
	_, err = io.Copy(io.MultiWriter(io.NewOffsetWriter(file, offset), counter(func(bytes int) {
		stall.Reset(stallTimeout)
		progress.Add(bytes)
	})), response.Body)
	return checksum, errors.Join(err, file.Close())
}

func verify(path string, want []byte) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if got := hash.Sum(nil); !bytes.Equal(got, want) {
		return fmt.Errorf("%w: its SHA-256 checksum is %x, and the hub states %x", errMismatch, got, want)
	}
	return nil
}

// sizeOf is 0 for a file that is not there.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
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
