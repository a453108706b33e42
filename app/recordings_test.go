package app_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

func TestDictation(t *testing.T) {
	decoder := &fake.MediaDecoder{}
	r := start(t, app.Config{MediaDecoder: decoder})
	dictate := func(body, contentType string) answer { return r.post("/transcribe", body, "Content-Type", contentType) }
	check.Mentions(t, dictate("sound", "audio/webm"), "Not Implemented", "aiui-claude-channel voice")

	decoder.Hear(" Move it left.\n")
	check.Mentions(t, r.get("/health"), `"transcribe":true`)
	wantOK(t, dictate("sound", "audio/webm"), `{"ok":true,"text":"Move it left."}`)
	check.Mentions(t, dictate("", "audio/webm"), "Bad Request", "empty")
	check.Mentions(t, dictate("--B", "multipart/form-data; boundary=B"), "Unsupported Media Type", "--data-binary")
	decoder.Hear("")
	wantOK(t, dictate("silence", "audio/webm"), `{"ok":true,"text":""}`)
	decoder.Fail(errors.New("out of memory"))
	check.Mentions(t, dictate("sound", "audio/webm"), "Unprocessable", "there is no transcript: out of memory")
	decoder.Fail(context.DeadlineExceeded)
	check.Mentions(t, dictate("sound", "audio/webm"), "Gateway Timeout")
	check.Same(t, r.holdings(), holdings{})
}

const (
	webM       = "\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm\x42\x87\x81\x04"
	voiceChunk = `"id":"voice","mime":"audio/webm"`
	videoChunk = `"id":"video","mime":"video/webm"`
)

// hearing runs an offline test whose decoder hears "Move it left." and sees two pictures.
func hearing(t *testing.T, config app.Config, test func(*testing.T, *rig, *fake.MediaDecoder)) {
	decoder := &fake.MediaDecoder{}
	decoder.Hear("Move it left.")
	decoder.See(ports.VideoFrame{Seconds: 0.5, JPEG: []byte("first")}, ports.VideoFrame{Seconds: 75.25, JPEG: []byte("second")})
	config.MediaDecoder = decoder
	offline(t, config, func(t *testing.T, r *rig) { test(t, r, decoder) })
}

func TestRecordingsGetTranscriptsAndPictures(t *testing.T) {
	hearing(t, app.Config{}, func(t *testing.T, r *rig, _ *fake.MediaDecoder) {
		ws := r.stream("attachments")
		ws.attach("t", voiceChunk, webM)
		ws.attach("t", videoChunk, webM)
		ws.finish("t", "Why?")
		prompt := r.prompt()
		delete(prompt.Meta, "prompt_id")
		check.Same(t, prompt.Content, "Why?")
		check.Same(t, prompt.Meta, map[string]string{
			"kind":      "prompt",
			"file_path": "/attachments/1.webm", "file_name": "audio.webm", "file_type": "audio/webm", "file_transcript": "Move it left.",
			"file_path_2": "/attachments/2.webm", "file_name_2": "video.webm", "file_type_2": "video/webm", "file_transcript_2": "Move it left.",
			"file_frames_2": "/attachments/3-at-0.50s.jpg\n/attachments/4-at-75.25s.jpg",
		})
		check.Same(t, string(r.store.Files()["/attachments/4-at-75.25s.jpg"]), "second")
	})
}

func TestSpeechAloneIsThePromptAndIsInTheHistory(t *testing.T) {
	history := &fake.History{}
	hearing(t, app.Config{History: history}, func(t *testing.T, r *rig, decoder *fake.MediaDecoder) {
		ws, speech := r.stream("attachments"), strings.Repeat("Déjà vu. ", 1000)+"Stop."
		decoder.Hear(speech)
		ws.attach("t", voiceChunk, webM)
		ws.finish("t", "\n")
		prompt := r.prompt()
		check.Same(t, prompt.Content, speech)
		check.Mentions(t, prompt.Meta["file_transcript"], "Déjà vu.", "is in /attachments/2-transcript.txt")
		check.Same(t, len(prompt.Meta["file_transcript"]) < len(speech), true)
		check.Same(t, string(r.store.Files()["/attachments/2-transcript.txt"]), speech)

		check.OK(t, r.Close())
		entry := check.Must(history.Find(prompt.ID))
		check.Same(t, []string{entry.Text, entry.Files[0].Transcript}, []string{speech, prompt.Meta["file_transcript"]})
	})
}

func TestPromptStillGoesWithTheReason(t *testing.T) {
	for _, c := range []struct {
		chunk, note string
		prepare     func(*fake.MediaDecoder)
	}{
		{voiceChunk, "No speech was heard in it.", func(d *fake.MediaDecoder) { d.Hear("") }},
		{videoChunk, "", func(d *fake.MediaDecoder) { d.Hear("") }},
		{voiceChunk, "There is no transcript: no speech recogniser is set up: run `aiui-claude-channel voice`, or start the server with --transcribe",
			func(d *fake.MediaDecoder) { *d = fake.MediaDecoder{} }},
		{voiceChunk, "There is no transcript: out of memory", func(d *fake.MediaDecoder) { d.Fail(errors.New("out of memory")) }},
		{videoChunk, "There is no transcript: it was not done in 30 s\nIts pictures are missing: it was not done in 30 s", (*fake.MediaDecoder).Pause},
	} {
		hearing(t, app.Config{}, func(t *testing.T, r *rig, decoder *fake.MediaDecoder) {
			c.prepare(decoder)
			ws := r.stream("attachments")
			ws.attach("t", c.chunk, webM)
			check.Same(t, ws.finish("t", "").OK, true)
			prompt := r.prompt()
			check.Mentions(t, prompt.Content, "Attached: ")
			check.Same(t, []string{prompt.Meta["file_note"], prompt.Meta["file_transcript"]}, []string{c.note, ""})
		})
	}
}

// patient is a decoder that limits its own transcriptions.
type patient struct{ *fake.MediaDecoder }

func (patient) MaxTranscribeTime() time.Duration { return 10 * time.Minute }

func TestDecoderMayTakeLongerOverSpeech(t *testing.T) {
	decoder := &fake.MediaDecoder{}
	decoder.Hear("never")
	decoder.Pause()
	offline(t, app.Config{MediaDecoder: patient{decoder}}, func(t *testing.T, r *rig) {
		ws := r.stream("attachments")
		ws.attach("t", videoChunk, webM)
		check.Same(t, ws.finish("t", "").OK, true)
		check.Same(t, r.prompt().Meta["file_note"], "There is no transcript: it was not done in 600 s\nIts pictures are missing: it was not done in 30 s")
	})
}

func TestRecordingKeepsItsPlaceAndHoldsUpNobodyElse(t *testing.T) {
	hearing(t, app.Config{}, func(t *testing.T, r *rig, decoder *fake.MediaDecoder) {
		decoder.Pause()
		ws := r.stream("attachments")
		ws.attach("spoken", voiceChunk, webM)
		ws.pipeline("spoken", "")
		ws.pipeline("typed", "Then make it blue.")
		time.Sleep(20 * time.Second)
		r.stream("attachments").finish("t", "Another sender")
		decoder.Resume()
		synctest.Wait()
		check.Same(t, r.contents(), []string{"Another sender", "Move it left.", "Then make it blue."})
	})
}

func TestRetryOfARecordingIsSentOnce(t *testing.T) {
	hearing(t, app.Config{History: &fake.History{}}, func(t *testing.T, r *rig, decoder *fake.MediaDecoder) {
		send := func() domain.Ack {
			ws := r.stream("attachments")
			ws.attach("t", videoChunk, webM)
			return ws.frame(domain.Envelope{ThreadID: "t", Fin: true, IdempotencyKey: "key"}, "")
		}
		decoder.Pause()
		first, during := later(send), later(send)
		time.Sleep(10 * time.Second)
		decoder.Resume()
		id := (<-first).PromptID
		check.Same(t, (<-during).PromptID, id)

		// A later retry does not wait to be transcribed.
		decoder.Pause()
		began := time.Now()
		check.Same(t, send().PromptID, id)
		check.Same(t, time.Since(began), 0)
		check.Same(t, r.holdings(), holdings{prompts: 1, files: 3})
	})
}

func TestSenderWhoLeavesCancelsTheWorkAndKeepsTheKey(t *testing.T) {
	hearing(t, app.Config{History: &fake.History{}}, func(t *testing.T, r *rig, decoder *fake.MediaDecoder) {
		fin := domain.Envelope{Kind: "data", ThreadID: "t", Fin: true, IdempotencyKey: "key"}
		decoder.Pause()
		ws := r.stream("attachments")
		ws.attach("t", voiceChunk, webM)
		ws.SendBinary(strings.NewReader(string(fin.Frame(nil))))
		time.Sleep(time.Second)
		ws.Close()
		synctest.Wait()
		check.Same(t, r.holdings(), holdings{})

		decoder.Resume()
		ws = r.stream("attachments")
		ws.attach("t", voiceChunk, webM)
		ws.frame(fin, "")
		check.Same(t, r.contents(), []string{"Move it left."})
	})
}
