package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// clip is a recording as a browser makes it, and what is said in it.
type clip struct {
	webm []byte
	text string
}

// utterance is ffmpeg's arguments for an input, and what is said in it.
type utterance struct {
	input []string
	text  string
}

// readCorpus lists the recordings with transcripts in pocketsphinx's test data: five of read prose, and five of names of playing cards.
func readCorpus(dir string) (corpus []utterance) {
	line := regexp.MustCompile(`<s>(.*)</s> \((.*)\)`)
	for _, list := range []string{"librivox/transcription", "cards/cards.transcription"} {
		list = filepath.Join(dir, list)
		for _, match := range line.FindAllStringSubmatch(string(must(os.ReadFile(list))), -1) {
			corpus = append(corpus, utterance{[]string{"-i", filepath.Join(filepath.Dir(list), match[2]+".wav")}, match[1]})
		}
	}
	return corpus
}

// shortClips begin with one of ten seconds, which is the dearest for us, and go on with each utterance.
func shortClips(corpus []utterance) []clip {
	clips := []clip{join(part{10, corpus[:2]})}
	for _, each := range corpus {
		clips = append(clips, clip{asBrowser(each.input...), each.text})
	}
	return clips
}

// boundarySentences are said across the 30th and the 60th second of the long clip, where Whisper's windows end.
var boundarySentences = [2]string{"Do not delete the table of users", "Never push to the main branch"}

// longClip has 70 s. A synthetic voice fills what the corpus is too short for.
func longClip(corpus []utterance) clip {
	synthetic := func(text string) utterance {
		return utterance{[]string{"-f", "lavfi", "-i", "flite=voice=rms:text='" + text + ".'"}, text}
	}
	filler := synthetic("The shop shows an empty basket after the page is loaded again. Please find out where the order is lost, " +
		"and write a test that fails before you change anything. The price should stand on the right of each row, with the total below. " +
		"When that works, look at the search field, which is too narrow on a phone, and tell me what you would do about it")
	return join(
		part{29.5, corpus[:8]},
		part{30, []utterance{synthetic(boundarySentences[0]), filler}},
		part{10.5, slices.Concat([]utterance{synthetic(boundarySentences[1])}, corpus[8:])})
}

// part is utterances that follow each other, and are then padded or cut to a length.
type part struct {
	seconds    float64
	utterances []utterance
}

func join(parts ...part) clip {
	var inputs, texts []string
	var graph, labels string
	for i, each := range parts {
		for _, said := range each.utterances {
			graph += fmt.Sprintf("[%d]", len(texts))
			inputs, texts = append(inputs, said.input...), append(texts, said.text)
		}
		graph += fmt.Sprintf("concat=n=%d:v=0:a=1,apad,atrim=0:%f[part%d];", len(each.utterances), each.seconds, i)
		labels += fmt.Sprintf("[part%d]", i)
	}
	graph += fmt.Sprintf("%sconcat=n=%d:v=0:a=1", labels, len(parts))
	return clip{asBrowser(append(inputs, "-filter_complex", graph)...), strings.Join(texts, " ")}
}

// asBrowser encodes ffmpeg's input as MediaRecorder does: Opus at 48 kHz, in WebM with no duration.
func asBrowser(input ...string) []byte {
	return ffmpeg(nil, slices.Concat(input, strings.Fields("-ar 48000 -c:a libopus -f webm pipe:"))...)
}

func ffmpeg(stdin []byte, arguments ...string) []byte {
	command := exec.Command("ffmpeg", append([]string{"-v", "error", "-y"}, arguments...)...)
	command.Stdin, command.Stderr = bytes.NewReader(stdin), os.Stderr
	return must(command.Output())
}

// spelledOut holds the forms that Whisper writes where the transcripts have a word.
var spelledOut = map[string]string{"mr": "mister", "4": "four", "5": "five", "7": "seven", "8": "eight", "10": "ten"}

// words ignores case and punctuation.
func words(text string) []string {
	all := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for i, word := range all {
		if spelled, known := spelledOut[word]; known {
			all[i] = spelled
		}
	}
	return all
}

// wordErrors counts the fewest substitutions, insertions and deletions that turn said into heard.
func wordErrors(said, heard []string) int {
	row := make([]int, len(heard)+1)
	for k := range row {
		row[k] = k
	}
	for i, word := range said {
		above := slices.Clone(row)
		row[0] = i + 1
		for k := range heard {
			substitution := above[k]
			if word != heard[k] {
				substitution++
			}
			row[k+1] = min(substitution, above[k+1]+1, row[k]+1)
		}
	}
	return row[len(heard)]
}
