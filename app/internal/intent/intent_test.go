package intent_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/aiuiclaudechannel/aiui-claude-channel/adapters/fake"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const webM = "\x1a\x45\xdf\xa3\x9f\x42\x82\x84webm\x42\x87\x81\x04"

// overlay plays one turn against a server on fakes, whose project is /attachments.
type overlay struct {
	*fake.Peer
	t       *testing.T
	sink    *fake.Sink
	store   *fake.Store
	decoder *fake.MediaDecoder
	pushes  string
	// thread, if set, replaces the id in each frame.
	thread string
}

func open(t *testing.T, settings string) *overlay {
	o := &overlay{t: t, sink: &fake.Sink{}, store: &fake.Store{}, decoder: &fake.MediaDecoder{}}
	server := check.Must(app.Start(t.Context(), app.Config{Port: app.NoPort, Dir: "/attachments", Sink: o.sink, Attachments: o.store, MediaDecoder: o.decoder}))
	t.Cleanup(func() { check.OK(t, server.Close()) })
	o.Peer = fake.Dial(server, "/ws")
	meta := `{"tab":{"url":"http://localhost/","title":"Shop"},"intent":{` + settings + `}}`
	check.Same(t, o.ask(domain.Envelope{Kind: "hello", Format: "intent-v1", Meta: []byte(meta)}, "").OK, true)
	return o
}

// ask returns a frame's reply, and keeps the pushes that come before it.
func (o *overlay) ask(envelope domain.Envelope, payload string) (ack domain.Ack) {
	if o.thread != "" {
		envelope.ThreadID = o.thread
	}
	o.SendBinary(bytes.NewReader(envelope.Frame([]byte(payload))))
	for {
		message := check.Must(o.Receive(o.t.Context()))
		var push struct {
			Kind string `json:"kind"`
		}
		check.OK(o.t, json.Unmarshal(message, &push))
		if push.Kind == "" {
			check.OK(o.t, json.Unmarshal(message, &ack))
			return ack
		}
		o.pushes += string(message) + "\n"
	}
}

func data(chunk string) domain.Envelope {
	return domain.Envelope{Kind: "data", ThreadID: "turn", Chunk: []byte("{" + chunk + "}")}
}

func (o *overlay) send(chunk, payload string) {
	o.t.Helper()
	check.Same(o.t, o.ask(data(chunk), payload).Error, "")
}

func batch(events ...string) string { return `{"events":[{` + strings.Join(events, "},{") + `}]}` }

func (o *overlay) events(events ...string) {
	o.t.Helper()
	o.send(`"kind":"events"`, batch(events...))
}

func line(text string) string {
	return fmt.Sprintf(`"type":"transcript-final","segment":99,"text":%q`, text)
}

func talk(what string, segment int) string {
	return fmt.Sprintf(`"type":"talk-%s","segment":%d`, what, segment)
}

func (o *overlay) speak(segment int, recording string) {
	o.events(talk("start", segment), talk("end", segment))
	o.send(fmt.Sprintf(`"kind":"attachment","id":"seg_%d","mime":"audio/webm;codecs=opus"`, segment), recording)
}

func (o *overlay) shoot(marker, fields string) {
	var picture strings.Builder
	check.OK(o.t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	o.events(`"type":"shot","path":"/etc/passwd","marker":"` + marker + `"` + fields)
	o.send(`"kind":"attachment","mime":"image/png","id":"`+marker+`"`, picture.String())
}

func (o *overlay) fin() domain.Ack {
	return o.ask(domain.Envelope{Kind: "data", ThreadID: "turn", Fin: true, IdempotencyKey: "key"}, "")
}

// finish returns the turn's prompt, and checks how many files are left.
func (o *overlay) finish(files int) domain.Prompt {
	o.t.Helper()
	check.Same(o.t, o.fin().Error, "")
	check.Same(o.t, []int{len(o.store.Files()), o.store.Unfinished()}, []int{files, 0})
	return o.sink.Prompts()[0]
}

func TestPicturesKeepTheirPlaceInTheSentence(t *testing.T) {
	o := open(t, "")
	o.events(line("forgotten"))
	o.shoot("shot_0", "")
	o.events(`"type":"thread-open"`, `"type":"from-the-future","text":7`)
	o.decoder.Hear("Make this\nwider")
	o.speak(1, webM)
	o.shoot("shot_1", `,"thumb":"`+strings.Repeat("A", 3<<20)+`","components":[{"component":"Cart","source":"/attachments/src/Cart.tsx:12:3",
		"cells":[{"name":"total","source":"/lib/sum.ts:1:1"}]},{"component":"div","source":"unknown"}]`)
	o.shoot("shot_2", "")
	o.events(`"type":"shot-drop","marker":"shot_2"`, line("than"), `"type":"shot","marker":"shot_3","viewport":true`)
	o.send(`"kind":"video","id":"vid_1"`, "a frame")
	o.send(`"kind":"context"`, `{"selection":{"text":"Empty","sourceLoc":"/attachments/App.tsx:6:5"}}`)

	prompt := o.finish(1)
	check.Same(t, prompt.Content, "Make this wider [Screenshot: 3.png; it shows Cart at src/Cart.tsx:12:3 (cells: total at /lib/sum.ts:1:1), div]"+
		" than [Screenshot of the whole viewport: the picture is missing]")
	delete(prompt.Meta, "prompt_id")
	check.Same(t, prompt.Meta, map[string]string{
		"kind": "prompt", "page_url": "http://localhost/", "page_title": "Shop", "selection": "Empty", "selection_source": "App.tsx:6:5",
		"file_path": "/attachments/3.png", "file_name": "image.png", "file_type": "image/png",
	})
	check.Mentions(t, o.pushes, `"kind":"lowered"`, `"segment":1,"text":"Make this wider","type":"transcript-final"`)
}

func TestCorrections(t *testing.T) {
	const curb = `"type":"correction","original":"curb","instruction":"curve"`
	patch := func(body string) string {
		return fmt.Sprintf(`%s,"patch":%q`, curb, "*** Begin Patch\n*** Update File: transcript\n"+body+"\n*** End Patch")
	}
	for _, c := range []struct {
		settings string
		events   []string
		want     string
		echoed   bool
	}{
		{"", []string{curb}, "a curve # the curb", true},
		{`"corrector":"mock"`, []string{curb + `,"scope":{"fromLine":1,"toLine":9}`}, "a curb # the curve", false},
		{"", []string{curb, `"type":"correction-undo"`, `"type":"correction-undo"`}, "a curb # the curb", true},
		{"", []string{`"type":"correction","original":"","instruction":"x"`}, "a curb # the curb", true},
		{`"correctionPolicy":"note"`, []string{curb}, `a curb # the curb (Correction of "curb": curve)`, true},
		{"", []string{patch("@@\n a curb\n-the curb\n+the line\n+in red")}, "a curb # the line in red", false},
		{"", []string{patch("@@\n-  a curb \n@@\n+at last")}, "the curb # at last", false},
		{"", []string{patch("-a curb\r\n-the curb\r\n+one")}, "one #", false},
		{"", []string{patch("@@\n-the curb\n+half\n@@\n-not there\n+applied")}, "a curve # the curb", false},
	} {
		o := open(t, c.settings)
		o.events(line("a curb"), `"type":"shot"`, line("the curb"))
		o.events(c.events...)
		check.Same(t, strings.Replace(o.finish(0).Content, "[Screenshot: the picture is missing]", "#", 1), c.want)
		check.Same(t, strings.Contains(o.pushes, `"events":[{"type":"correction","original"`), c.echoed)
	}
}

func replace(segment int, text string) string {
	return fmt.Sprintf(`"type":"segment-replace","segment":%d,"text":%q`, segment, text)
}

func TestEditTakesTheTranscriptsPlace(t *testing.T) {
	const edit = "do not delete it"
	for name, c := range map[string]struct {
		play func(*overlay)
		want string
	}{
		"the latest wins": {func(o *overlay) {
			o.speak(1, webM)
			o.events(line("now"), replace(1, "keep"), replace(1, edit))
		}, edit + " now"},
		"before the recording": {func(o *overlay) {
			o.events(talk("start", 1), talk("end", 1), replace(1, edit))
			o.send(`"kind":"attachment","id":"seg_1"`, webM)
		}, edit},
		"before the page's transcript": {func(o *overlay) { o.events(replace(99, edit), line("delete it")) }, edit},
		"the recording never comes":    {func(o *overlay) { o.events(talk("start", 1), talk("end", 1), replace(1, edit)) }, edit},
		"the recording gave no transcript": {func(o *overlay) {
			o.decoder.Fail(errors.New("out of memory"))
			o.speak(1, webM)
			o.events(replace(1, edit))
		}, edit},
		"no such segment": {func(o *overlay) { o.events(line("now"), replace(7, edit)) }, "now " + edit},
		"emptied":         {func(o *overlay) { o.events(replace(7, edit), line("now"), replace(99, "")) }, edit},
		"a reloaded page uses the number again": {func(o *overlay) {
			o.events(replace(1, edit))
			o.speak(1, webM)
		}, edit + " delete it"},
		"a new thread": {func(o *overlay) { o.events(replace(99, edit), `"type":"thread-open"`, line("now")) }, "now"},
		"more edits than a turn could hold": {func(o *overlay) {
			o.events(slices.Repeat([]string{replace(1, strings.Repeat("x", 100<<10))}, 11)...)
			o.events(replace(1, edit))
		}, edit},
	} {
		t.Run(name, func(t *testing.T) {
			o := open(t, "")
			o.decoder.Hear("delete it")
			c.play(o)
			check.Same(t, o.finish(0).Content, c.want)
		})
	}
}

func TestSelectionsKeepTheirPlaceInTheSentence(t *testing.T) {
	selected := func(kind, marker, text string) string {
		return fmt.Sprintf(`"type":"%s-selection","marker":%q,"text":%q`, kind, marker, text)
	}
	a, b, code := selected("app", "a", "A"), selected("app", "b", "B"), selected("code", "c", "C")
	for want, events := range map[string][]string{
		`[Selected text at App.tsx:6 on http://localhost/: "Sum"] is`: {
			a, line("is"), selected("app", "a", "Sum") + `,"sourceLoc":"/attachments/App.tsx:6","url":"http://localhost/"`,
		},
		"[Selected code: \"C\"] [Selected code: \"if {\n\t\"x\"\"]": {code, selected("code", "c", "if {\n\t\"x\"")},
		`[Selected text: "1"] [Selected text: "2"]`:                 {selected("app", "", "1"), selected("app", "", "2"), selected("app", "", " ")},
		`[Selected text: "B"]`:                                      {a, b, code, `"type":"app-selection-drop","marker":"a"`, `"type":"code-selection-drop","marker":"c"`},
		`[Selected text: "A"] [Selected code: "C"]`:                 {a, b, code, `"type":"app-selection-drop"`, `"type":"app-selection-drop","marker":"gone"`},
		`[Selected text: "A"] the B`:                                {a, line("the A"), `"type":"correction","original":"A","instruction":"B"`},
	} {
		o := open(t, "")
		o.events(events...)
		check.Same(t, o.finish(0).Content, want)
	}
}

func TestSpeechInTheCorrectionEditorStaysOut(t *testing.T) {
	o := open(t, "")
	o.events(line("Keep this."), `"type":"mode","mode":"correct"`)
	o.speak(1, webM) // with no recogniser
	o.decoder.Hear("I meant curve")
	o.events(talk("start", 2), `"type":"mode","mode":"ink"`, talk("end", 2), line("Not this.")+`,"correction":true`)
	o.send(`"kind":"attachment","id":"seg_2"`, webM)
	check.Same(t, o.finish(0).Content, "Keep this.")
	check.Mentions(t, o.pushes, "I meant curve")
}

func TestRecordingWithNoTranscriptIsAttached(t *testing.T) {
	o := open(t, "")
	o.speak(1, webM)
	o.speak(2, "")
	o.decoder.Hear("never")
	o.decoder.Fail(errors.New("out of memory"))
	o.speak(3, webM)
	o.decoder.Fail(nil)
	prompt := o.finish(2)
	check.Same(t, prompt.Content, "[Recording, not transcribed: 1.webm] [Recording, not transcribed: 3.webm]")
	check.Same(t, prompt.Meta["file_note_2"], "There is no transcript: out of memory")
	check.Mentions(t, o.pushes, `"segment":1,"text":""`, `"segment":2,"text":""`, `"type":"note"`, "aiui-claude-channel voice", "microphone")
	check.Same(t, strings.Count(o.pushes, `"kind":"error"`), 3)
}

func TestStreamedSpeech(t *testing.T) {
	o := open(t, `"transcriber":"openai-realtime"`)
	o.send(`"kind":"audio","id":"seg_1","seq":0`, "\x01\x00")
	o.events(`"type":"thread-open"`, talk("start", 1))
	o.send(`"kind":"audio","id":"seg_1","seq":1`, "\x02\x00")
	o.events(talk("end", 1), talk("start", 2), talk("end", 2))
	o.send(`"kind":"audio","id":"seg_1","seq":2`, "late")
	check.Mentions(t, o.pushes, `"segment":1,"text":""`, `"segment":2,"text":""`)
	o.decoder.Hear("Still talking")
	o.send(`"kind":"audio","id":"seg_3","seq":0`, "\x03\x00")
	check.Same(t, o.finish(1).Content, "[Recording, not transcribed: 1.wav] Still talking")
	check.Same(t, string(o.store.Files()["/attachments/1.wav"][44:]), "\x01\x00\x02\x00")
}

func TestEnterBeforeTheRecordingIsReported(t *testing.T) {
	o := open(t, "")
	o.events(line("Look."), talk("start", 1), talk("end", 1))
	check.Mentions(t, o.finish(0).Content, "Look.", "recording was lost")
	check.Mentions(t, o.pushes, `"kind":"error"`, "before you press Enter")
}

func TestTurnThatDeliversNothingIsRefused(t *testing.T) {
	for payload, cause := range map[string]string{
		batch(line(" ")): "no words and no picture",
		batch(line("x"), `"type":"thread-close","reason":"cancel"`): "cancelled",
		batch(line("x"), `"type":"shot","marker":7`):                "bad shot event",
		`{"events":{}}`:                         "must be a list",
		`{"events":[`:                           "bad payload",
		batch(line(strings.Repeat("x", 1<<20))): "an event may be 1 MiB",
		`{"events":[` + strings.Repeat(`{"type":"shot"},`, 5000) + `{}]}`: "words and events may be 1 MiB",
	} {
		o := open(t, "")
		o.send(`"kind":"context"`, `{"selection":{"text":"Empty"}}`)
		first, fin := o.ask(data(`"kind":"events"`), payload), o.fin()
		check.Mentions(t, first.Error+fin.Error, cause)
		check.Same(t, fin.OK, false)
		check.Same(t, len(o.sink.Prompts()), 0)
	}
	check.Mentions(t, open(t, `"submode":"realtime"`).fin().Error, "no realtime voice")
}

func TestEscWhileTranscribingLeavesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := open(t, "")
		o.decoder.Hear("never")
		o.decoder.Pause()
		o.shoot("shot_1", "")
		o.SendBinary(bytes.NewReader(data(`"kind":"attachment","id":"seg_1"`).Frame([]byte(webM))))
		time.Sleep(time.Second)
		o.Close()
		synctest.Wait()
		check.Same(t, len(o.sink.Prompts())+len(o.store.Files())+o.store.Unfinished(), 0)
	})
}

// FuzzTurn holds that no events make the format panic, report a prompt that it did not send, or leave a stray file.
func FuzzTurn(f *testing.F) {
	f.Add(batch(line("a curb"), talk("start", 1), `"type":"shot","marker":"shot_1","components":[{"cells":[{}]}]`), batch(talk("end", 1)), "-a curb\n+a curve")
	f.Add(batch(`"type":"mode","mode":"correct"`), batch(`"type":"thread-open"`, `"type":"correction","original":"a","scope":{"fromLine":-1}`), "@@\n+x")
	f.Add(batch(replace(2, "x"), `"type":"app-selection","text":"y"`), batch(replace(1, ""), `"type":"code-selection-drop"`), "-x")
	f.Fuzz(func(t *testing.T, before, after, hunks string) {
		o := open(t, "")
		patch := check.Must(json.Marshal("*** Begin Patch\n"+hunks+"\n*** End Patch", jsontext.AllowInvalidUTF8(true)))
		for _, frame := range [][2]string{
			{`"kind":"events"`, before}, {`"kind":"attachment","id":"shot_1"`, "x"}, {`"kind":"audio","id":"seg_1"`, "xx"}, {`"kind":"attachment","id":"seg_2"`, webM},
			{`"kind":"events"`, after}, {`"kind":"events"`, batch(`"type":"correction","patch":` + string(patch))},
		} {
			check.Same(t, strings.Contains(o.ask(data(frame[0]), frame[1]).Error, "panicked"), false)
		}
		fin, named := o.fin(), 0
		check.Same(t, []bool{fin.OK, strings.Contains(fin.Error, "panicked")}, []bool{len(o.sink.Prompts()) == 1, false})
		for path := range o.store.Files() {
			if fin.OK && strings.Contains(o.sink.Prompts()[0].Content, strings.TrimPrefix(path, "/attachments/")) {
				named++
			}
		}
		check.Same(t, len(o.store.Files())+o.store.Unfinished(), named)
	})
}

func TestARetryIsKnownThoughItsPictureHasAnotherPath(t *testing.T) {
	o := open(t, "")
	var ids []string
	for _, thread := range []string{"first", "second"} {
		o.thread = thread
		o.events(line("Fix this."))
		o.shoot("shot_1", "")
		ack := o.fin()
		check.Same(t, ack.Error, "")
		ids = append(ids, ack.PromptID)
	}
	check.Same(t, []any{ids[1], len(o.sink.Prompts())}, []any{ids[0], 1})
}
