package ffmpeg

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

var (
	// timestamp begins each of whisper.cpp's segments.
	timestamp = lazyPattern(`^\[[\d:.,]+ --> [\d:.,]+\] {0,2}`)
	// aside is something in brackets or between asterisks, with the space before it.
	aside = lazyPattern(`(^|\s+)(\[[\pL _]+\]|\([\pL _]+\)|\*[\pL _]+\*)`)
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// soundWords make up Whisper's usual labels for what is not speech. "inaudible" is not
// among them, since within a sentence it tells the reader that a word is missing.
const soundWords = `applause background beep beeping blank_audio blowing breathing chuckles clapping clears click clicking
	cough coughing coughs keyboard laughing laughs laughter music musica musik musique música no_speech noise pause playing
	sigh sighs silence sound static throat typing upbeat wind музыка 音乐 音楽`

// spokenWords returns a recogniser's output without its timestamps, and its labels for sounds.
func spokenWords(output string) string {
	var words strings.Builder
	for line := range strings.Lines(output) {
		stamp := timestamp().FindString(line)
		line = line[len(stamp):]
		text := strings.TrimSpace(withoutLabels(line))
		if describesSounds(text) {
			continue
		}
		// Segments end anywhere in a sentence. In a script with no spaces, the next one begins with none.
		switch first, _ := utf8.DecodeRuneInString(line); {
		case words.Len() == 0:
		case stamp == "":
			words.WriteByte('\n')
		case first <= unicode.MaxASCII:
			words.WriteByte(' ')
		}
		words.WriteString(text)
	}
	return words.String()
}

// withoutLabels removes the like of [BLANK_AUDIO] from within a line. Other brackets may hold what was said, and stay.
func withoutLabels(line string) string {
	return aside().ReplaceAllStringFunc(line, func(found string) string {
		words := strings.FieldsFunc(strings.ToLower(found), func(c rune) bool { return !unicode.IsLetter(c) && c != '_' })
		known := strings.Fields(soundWords)
		isUnknown := func(word string) bool { return !slices.Contains(known, word) }
		if len(words) == 0 || slices.ContainsFunc(words, isUnknown) {
			return found
		}
		return ""
	})
}

// describesSounds reports whether a line has nothing outside brackets, as with (dog barking).
func describesSounds(line string) bool {
	closers := map[byte]string{'[': "]", '(': ")", '*': "*"}
	for line != "" {
		closer, opens := closers[line[0]]
		if !opens {
			return false
		}
		_, rest, closes := strings.Cut(line[1:], closer)
		if !closes {
			return false
		}
		line = strings.TrimSpace(rest)
	}
	return true
}
