package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// utterance is a recording, and what is said in it.
type utterance struct{ path, text string }

// readCorpus lists the recordings with transcripts in pocketsphinx's test data: read prose, and names of playing cards.
func readCorpus(dir string) (corpus []utterance) {
	line := regexp.MustCompile(`<s>(.*)</s> \((.*)\)`)
	for _, list := range []string{"librivox/transcription", "cards/cards.transcription"} {
		list = filepath.Join(dir, list)
		for _, match := range line.FindAllStringSubmatch(string(must(os.ReadFile(list))), -1) {
			corpus = append(corpus, utterance{filepath.Join(filepath.Dir(list), match[2]+".wav"), match[1]})
		}
	}
	return corpus
}

// asBrowser encodes ffmpeg's input as MediaRecorder does: Opus at 48 kHz, in WebM with no duration.
func asBrowser(input ...string) []byte {
	var webm bytes.Buffer
	command := exec.Command("ffmpeg", slices.Concat([]string{"-v", "error"}, input, strings.Fields("-ar 48000 -c:a libopus -f webm pipe:"))...)
	command.Stdout, command.Stderr = &webm, os.Stderr
	check(command.Run())
	return webm.Bytes()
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
