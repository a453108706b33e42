// Command speech sends recorded speech through the built program and a real Whisper model, and through
// whisper-cli with its own defaults, and prints the word errors and the times of both. It fails if the program
// misses a target. It needs ffmpeg with flite, whisper-cli and pocketsphinx's test data.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// maxExtraPoints is how many more words in a hundred may be wrong than with whisper-cli, with the language named.
const maxExtraPoints = 2

func main() {
	model := flag.String("model", "base-q8_0", "tiny, base or small, with or without -q8_0, or the path of a .bin file")
	languages := flag.String("language", "en,auto", "en, auto or both, as for the voice command")
	data := flag.String("data", "/usr/share/pocketsphinx/test/data", "the folder of pocketsphinx's test data")
	highest := flag.Float64("max-error-rate", 25, "fail above this `percentage`")
	share := flag.Float64("max-processor-share", 20, "with the language named, fail above this `percentage` of whisper-cli's time")
	count := flag.Int("clips", 11, "how many of the short clips to use")
	flag.Parse()
	if flag.NArg() < 1 || *count < 1 {
		fmt.Fprintln(os.Stderr, "usage: speech [flags] PROGRAM [OPTIONS FOR whisper-cli...]")
		os.Exit(2)
	}
	corpus := readCorpus(*data)
	short := shortClips(corpus)
	r := run{short: short[:min(*count, len(short))], long: longClip(corpus), highestRate: *highest, highestShare: *share}
	r.bench = bench{program: must(filepath.Abs(flag.Arg(0))), model: modelFile(*model), dir: must(os.MkdirTemp("", "speech"))}
	r.all(strings.Split(*languages, ","), flag.Args()[1:])
	if len(r.misses) > 0 {
		fmt.Println("\nFAIL: " + strings.Join(r.misses, "\nFAIL: "))
		os.Exit(1)
	}
}

// run is one comparison, and the targets that it has missed.
type run struct {
	bench
	short        []clip
	long         clip
	highestRate  float64
	highestShare float64
	misses       []string
}

func (r *run) require(holds bool, format string, args ...any) {
	if !holds {
		r.misses = append(r.misses, fmt.Sprintf(format, args...))
	}
}

func (r *run) all(languages, options []string) {
	defer os.RemoveAll(r.dir)
	fmt.Println("whisper-cli with its own defaults")
	theirs := measure(r.short, r.byWhisper)
	for _, language := range languages {
		fmt.Printf("\nvoice --language %s took %.0f s\n", language, r.setUp(language, options).Seconds())
		ours := measure(r.short, r.byServer)
		r.require(ours.rate() <= r.highestRate, "%s: the word error rate is %.1f%%", language, ours.rate())
		r.compare(language, ours, theirs)
		r.checkLongClip(language)
		noise := r.byServer(asBrowser("-f", "lavfi", "-i", "anoisesrc=d=4:c=pink:a=0.02:s=1")).text
		r.require(noise == "", "%s: a quiet room was heard as %q", language, noise)
	}
}

func (r *run) compare(language string, ours, theirs score) {
	var worst float64
	for i, each := range ours.hearings {
		worst = max(worst, each.processor.Seconds()/theirs.hearings[i].processor.Seconds())
	}
	extra := ours.rate() - theirs.rate()
	fmt.Printf("against whisper-cli: %.1f%% of its processor time, %.1f%% on the worst clip, and %+.1f points of word errors\n",
		100*ours.processor.Seconds()/theirs.processor.Seconds(), 100*worst, extra)
	if language != "auto" { // which does work that whisper-cli's default does not
		r.require(100*worst <= r.highestShare, "%s: a clip took %.1f%% of whisper-cli's processor time", language, 100*worst)
		r.require(extra <= maxExtraPoints, "%s: the word error rate is %.1f points over whisper-cli's", language, extra)
	}
}

func (r *run) checkLongClip(language string) {
	fmt.Println("70 s, with a sentence across each boundary")
	long := measure([]clip{r.long}, r.byServer)
	r.require(long.rate() <= r.highestRate, "%s: the long clip's word error rate is %.1f%%", language, long.rate())
	plain := func(text string) string { return strings.Join(words(text), " ") }
	for _, sentence := range boundarySentences {
		r.require(strings.Contains(plain(long.hearings[0].text), plain(sentence)), "%s: the long clip lost words of %q", language, sentence)
	}
}

// score sums up a recogniser's work on some clips.
type score struct {
	hearings     []hearing
	wrong, words int
	processor    time.Duration
}

func (s score) rate() float64 { return 100 * float64(s.wrong) / float64(s.words) }

// measure prints a line for each clip, and one for all.
func measure(clips []clip, hear func(webm []byte) hearing) (s score) {
	fmt.Println("  clock  processor     wrong")
	for _, each := range clips {
		said, heard := words(each.text), hear(each.webm)
		wrong := wordErrors(said, words(heard.text))
		fmt.Printf("%5.1f s  %7.1f s  %2d of %2d  %s\n", heard.clock.Seconds(), heard.processor.Seconds(), wrong, len(said), heard.text)
		s = score{append(s.hearings, heard), s.wrong + wrong, s.words + len(said), s.processor + heard.processor}
	}
	fmt.Printf("word error rate %.1f%% (%d of %d), in %.1f s of processor time\n", s.rate(), s.wrong, s.words, s.processor.Seconds())
	return s
}

// check panics, so that the server is stopped on the way out.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[Value any](value Value, err error) Value {
	check(err)
	return value
}
