package app_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func picture(format string, width, height int) string {
	var out strings.Builder
	switch pixels := image.NewGray(image.Rect(0, 0, width, height)); format {
	case "jpeg":
		_ = jpeg.Encode(&out, pixels, nil)
	case "gif":
		_ = gif.Encode(&out, pixels, nil)
	default:
		_ = png.Encode(&out, pixels)
	}
	return out.String()
}

// webP is one pixel, without loss.
const webP = "RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00\x2f\x00\x00\x00\x10\x07\x10\x11\x11\x88\x88\xfe\x07\x00"

// declaring returns a tiny PNG whose header claims a size.
func declaring(width, height uint32) string {
	data := []byte(picture("png", 1, 1))
	binary.BigEndian.PutUint32(data[16:], width)
	binary.BigEndian.PutUint32(data[20:], height)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	return string(data)
}

type shape struct {
	format        string
	width, height int
}

func shapeOf(t *testing.T, data []byte) shape {
	t.Helper()
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	check.OK(t, err)
	return shape{format, config.Width, config.Height}
}

func TestScreenshotsOfEachKindWholeOrInPieces(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.stream("screenshots")
		for extension, shot := range map[string]string{".png": picture("png", 2, 2), ".jpg": picture("jpeg", 2, 2), ".gif": picture("gif", 2, 2), ".webp": webP} {
			ws.send(extension, shot[:3])
			ws.finish(extension, shot[3:])
			prompt := r.prompt()
			check.Mentions(t, prompt.Meta["file_path"], extension)
			check.Mentions(t, prompt.Content, "Attached: image"+extension)
			check.Same(t, string(r.store.Files()[prompt.Meta["file_path"]]), shot)
		}
		for _, ack := range []domain.Ack{ws.send("long", "this is not an image"), ws.finish("short", "GIF"), ws.finish("empty", "")} {
			check.Mentions(t, string(ack.Encode()), `"closed":true`, "not a PNG")
		}
		check.Same(t, r.holdings(), holdings{prompts: 4, files: 4})
	})
}

func TestInterleavedFilesMakeOnePrompt(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		ws.attach("t", `"id":"voice","mime":"Audio/WebM;codecs=opus"`, "one\x00")
		ws.attach("t", `"id":"shot","mime":"image/jpeg","name":"../../écran\n\"1\".exe"`, picture("png", 1, 1))
		ws.send("t", "Why \xc3")
		ws.attach("t", `"id":"voice"`, "two")
		ws.attach("t", `"id":"empty","name":"notes.md"`, "")
		ws.attach("t", `"id":"code","name":"main.ts","mime":"application/octet-stream"`, "let x")
		ws.finish("t", "\xa9?")
		prompt := r.prompt()
		delete(prompt.Meta, "prompt_id")
		check.Same(t, prompt.Content, "Why é?")
		check.Same(t, prompt.Meta, map[string]string{
			"kind":      "prompt",
			"file_path": "/attachments/1.webm", "file_name": "audio.webm", "file_type": "audio/webm",
			"file_path_2": "/attachments/2.png", "file_name_2": `écran "1".exe`, "file_type_2": "image/png",
			"file_path_3": "/attachments/3.md", "file_name_3": "notes.md", "file_type_3": "text/markdown",
			"file_path_4": "/attachments/4.ts", "file_name_4": "main.ts", "file_type_4": "text/plain",
		})
		check.Same(t, string(r.store.Files()["/attachments/1.webm"]), "one\x00two")
	})
}

func TestThreadThatFailsOrIsAbandonedLeavesNoFile(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		for _, thread := range []string{"bad chunk", "bad text", "abandoned"} {
			ws.attach(thread, `"id":"f"`, "file")
		}
		check.Mentions(t, string(ws.attach("bad chunk", `"id":7`, "").Encode()), `"closed":true`, "chunk")
		check.Mentions(t, string(ws.finish("bad text", "caf\xe9").Encode()), `"closed":true`, "UTF-8")
		ws.Close()
		synctest.Wait()
		check.Same(t, r.holdings(), holdings{})
	})
}

func TestFullDiskNamesItsCauseAndTextStillWorks(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		files, text := r.stream("attachments"), r.stream("text-concat")
		files.attach("t", `"id":"f"`, "start")
		r.store.Fail(syscall.ENOSPC)
		check.Mentions(t, string(files.attach("t", `"id":"f"`, "more").Encode()), `"closed":true`, "no space left")
		check.Same(t, text.finish("short", `{"text":"x"}`).OK, true)
		check.Same(t, r.store.Unfinished(), 0)

		long := strings.Repeat("x", 600<<10)
		text.send("long", `{"text":"`+long+`"}`)
		check.Mentions(t, text.finish("long", `{"text":"!"}`).Error, "no space left")
		r.store.Fail(nil)
		text.finish("long", `{"text":"!"}`)
		check.Same(t, string(r.store.Files()[r.sink.Prompts()[1].Meta["file_path"]]), long+"!")
	})
}

func TestLimitInlineText(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws, text := r.stream("attachments"), "FIRST"+strings.Repeat("é", 256<<10-5)+" LAST"
		ws.finish("longest", text)
		check.Same(t, r.prompt().Content, text)
		ws.finish("too long", text+"!")
		prompt := r.prompt()
		check.Mentions(t, prompt.Content, "FIRST", "LAST!", prompt.Meta["file_path"])
		check.Same(t, len(prompt.Content) <= 64<<10, true)
		check.Same(t, strings.ToValidUTF8(prompt.Content, ""), prompt.Content)
		check.Same(t, string(r.store.Files()[prompt.Meta["file_path"]]), text+"!")
	})
}

func TestLimitImageSide(t *testing.T) {
	offline(t, app.Config{}, func(t *testing.T, r *rig) {
		ws := r.stream("screenshots")
		ws.finish("largest", picture("png", 8000, 2))
		check.Same(t, r.prompt().Meta["file_original"], "")
		for original, want := range map[string]shape{
			picture("png", 8001, 1):   {"png", 8000, 1},
			picture("jpeg", 8, 16000): {"jpeg", 4, 8000},
			picture("gif", 16000, 4):  {"png", 8000, 2},
		} {
			ws.finish(fmt.Sprint("height ", want.height), original)
			meta := r.prompt().Meta
			check.Same(t, shapeOf(t, r.store.Files()[meta["file_path"]]), want)
			check.Same(t, string(r.store.Files()[meta["file_original"]]), original)
		}
		check.Mentions(t, ws.finish("absurd", declaring(100_000, 100_000)).Error, "100000×100000", "128 megapixels")
		check.Mentions(t, ws.finish("overflowing", declaring(1<<31-1, 1<<31-1)).Error, "dimension")
		ws.finish("truncated", declaring(9000, 10))
		check.Mentions(t, r.prompt().Meta, ".bin", "cannot be scaled")
		check.Same(t, r.holdings(), holdings{prompts: 5, files: 8})
	})
}

func TestAbandonedImageIsNotScaled(t *testing.T) {
	store := &watchedStore{}
	offline(t, app.Config{Attachments: store}, func(t *testing.T, r *rig) {
		ws := r.stream("screenshots")
		// The second file is the scaled copy. The sender leaves as it is begun.
		store.onSecond = func() {
			ws.Close()
			time.Sleep(time.Second)
		}
		ws.pipeline("t", picture("png", 8001, 1))
		time.Sleep(time.Minute)
		synctest.Wait()
		check.Same(t, []int{store.created, store.writtenToSecond, store.Unfinished(), len(store.Files())}, []int{2, 0, 0, 0})
	})
}

// watchedStore counts what is written to its second file.
type watchedStore struct {
	fake.Store
	created, writtenToSecond int
	onSecond                 func()
}

func (s *watchedStore) Create() (ports.Upload, error) {
	upload, err := s.Store.Create()
	if s.created++; s.created != 2 {
		return upload, err
	}
	s.onSecond()
	return countedUpload{upload, &s.writtenToSecond}, err
}

type countedUpload struct {
	ports.Upload
	written *int
}

func (u countedUpload) Write(data []byte) (int, error) {
	*u.written += len(data)
	return u.Upload.Write(data)
}

// bottomless is a store that keeps nothing.
type bottomless struct {
	ports.AttachmentStore
	ports.Upload
}

func (bottomless) Create() (ports.Upload, error)  { return bottomless{}, nil }
func (bottomless) Write(data []byte) (int, error) { return len(data), nil }
func (bottomless) Discard()                       {}

func TestLimitAttachments(t *testing.T) {
	offline(t, app.Config{Attachments: bottomless{}}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		head := domain.Envelope{Kind: "data", ThreadID: "large", Chunk: []byte(`{"kind":"attachment","id":"f"}`)}.Frame(nil)
		for range 32 {
			ws.SendBinary(io.MultiReader(bytes.NewReader(head), io.LimitReader(check.Zeros{}, 64<<20)))
			check.Mentions(t, ws.next(), `"ok":true`)
		}
		check.Mentions(t, ws.attach("large", `"id":"f"`, "x").Error, "2 GiB")
		for i := range 100 {
			check.Same(t, ws.attach("many", fmt.Sprintf(`"id":"%d"`, i), "x").OK, true)
		}
		check.Mentions(t, ws.attach("many", `"id":"one more"`, "x").Error, "100 files")
	})
}
