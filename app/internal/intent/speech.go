package intent

import (
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/prompts"
	"github.com/aiuiclaudechannel/aiui-claude-channel/app/internal/recordings"
)

// wavHeader is for what the streaming tiers send: PCM, 1 channel, 24,000 samples and 48,000 bytes a
// second, 2 bytes a sample, 16 bits. The two lengths are at their highest, which means unknown.
const wavHeader = "RIFF\xff\xff\xff\xffWAVEfmt \x10\x00\x00\x00" +
	"\x01\x00\x01\x00\xc0\x5d\x00\x00\x80\xbb\x00\x00\x02\x00\x10\x00" + "data\xff\xff\xff\xff"

// utterance is one segment: a press of the talk key, or a line that the page sent.
type utterance struct {
	// isInstruction is set if it began in the correction editor. Its words are then not part of the prompt.
	isInstruction bool
	// ended is set by its talk-end, and answered once the overlay has a transcript for it.
	ended, answered bool
	// edited is set once the user has replaced its words.
	edited bool
	// samples gathers streamed audio until it ends.
	samples *prompts.Attachment
}

// isWanted reports whether its transcript belongs in the prompt.
func (u *utterance) isWanted() bool { return !u.isInstruction && !u.edited }

func (t *turn) utterance(segment int) (*utterance, error) {
	if known := t.utterances[segment]; known != nil {
		return known, nil
	}
	t.utterances[segment] = &utterance{}
	return t.utterances[segment], t.keep(0)
}

func (t *turn) onTalkStart(e *event) error {
	spoken, err := t.utterance(e.Segment)
	// A page that has reloaded uses its numbers again, and the earlier line then keeps its own utterance.
	t.utterances[e.Segment] = &utterance{isInstruction: t.correcting, samples: spoken.samples}
	return err
}

func (t *turn) onTalkEnd(e *event) error {
	spoken, err := t.utterance(e.Segment)
	if err != nil {
		return err
	}
	spoken.ended = true
	streams := t.settings.Transcriber == "openai-realtime" || t.settings.Transcriber == "openai-voice"
	if spoken.samples == nil && (!streams || spoken.answered) {
		return nil // its recording follows
	}
	samples := spoken.samples
	spoken.samples = nil
	return t.hear(e.Segment, spoken, samples)
}

// receiveRecording takes a whole utterance.
func (t *turn) receiveRecording(segment int, mediaType string, payload io.Reader) error {
	spoken, err := t.utterance(segment)
	if err != nil || spoken.answered || t.settings.Transcriber == "mock" {
		return err
	}
	file, err := t.attach(mediaType, payload)
	if err != nil {
		return err
	}
	if file.Size == 0 {
		file.Withdraw()
		file = nil
	}
	return t.hear(segment, spoken, file)
}

// receiveSamples takes a piece of a streamed utterance, and drops one that comes after its end.
func (t *turn) receiveSamples(segment int, payload io.Reader) error {
	spoken, err := t.utterance(segment)
	if err != nil || spoken.ended {
		return err
	}
	if spoken.samples == nil {
		spoken.samples, err = t.attach("audio/wav", strings.NewReader(wavHeader))
		if err != nil {
			return err
		}
	}
	_, err = io.Copy(spoken.samples, payload)
	return err
}

// hear transcribes an utterance, whose file is nil if the page has no microphone, and tells the overlay. It does
// so during the frame, which keeps the words at their place. A recording that gives no transcript goes with the prompt.
func (t *turn) hear(segment int, spoken *utterance, file *prompts.Attachment) error {
	began, text, failure := time.Now(), "", errors.New("no audio came; check that the page may use the microphone")
	if file != nil {
		if err := file.Finish(); err != nil {
			return err
		}
		text, failure = file.Transcribe()
		text = strings.Join(strings.Fields(text), " ") // a patch takes each transcript for one line
	}
	spoken.answered = true
	now := time.Now()
	t.pushEvents(map[string]any{
		"type": "transcript-final", "at": now.UnixMilli(), "segment": segment, "text": text, "latencyMs": now.Sub(began).Milliseconds(), "model": "local",
	})

	attached := file != nil && failure != nil && spoken.isWanted()
	if attached {
		t.sentence = append(t.sentence, item{file: file, speech: spoken})
	} else if file != nil {
		file.Withdraw()
	}
	if failure != nil {
		message := recordings.NoTranscript(failure)
		if attached {
			message = "The recording is attached to the prompt. " + message
		}
		t.pushEvents(map[string]any{"type": "note", "at": now.UnixMilli(), "text": message})
		t.pushError(message)
	}
	if !spoken.isWanted() {
		return nil
	}
	return t.addLine(spoken, text) // even an empty line, since corrections count lines as the overlay does
}

// endSpeech deals with the utterances that have no transcript at the fin. It reports whether one that
// belongs in the prompt is lost, as when Enter overtakes the recording.
func (t *turn) endSpeech() (lost bool, err error) {
	for _, segment := range slices.Sorted(maps.Keys(t.utterances)) {
		switch spoken := t.utterances[segment]; {
		case spoken.samples != nil:
			err = t.hear(segment, spoken, spoken.samples)
		case spoken.ended && !spoken.answered && spoken.isWanted():
			lost = true
		}
		if err != nil {
			return false, err
		}
	}
	return lost, nil
}
