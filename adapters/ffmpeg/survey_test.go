package ffmpeg

import (
	"slices"
	"strings"
	"testing"

	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/check"
)

const packetList = `#tb 0: 1/1000
#dimensions 0: 640x360
0,          0,          0,       33,    15090, 0x3e79d321
0,        500,       1500,       33,     3684, 0x324c32df, F=0x0
0,       1000, -9223372036854775808, 33,  5144, 0xa73a0631, S=1, 8
`

func TestSurvey(t *testing.T) {
	want := survey{frames: 3, pixels: 640 * 360, lastSeconds: 1.5, keySeconds: []float64{0, 1}}
	check.Same(t, check.Must(readSurvey(strings.NewReader(packetList))), want)
}

func FuzzSurvey(f *testing.F) {
	f.Add(packetList)
	f.Fuzz(func(t *testing.T, list string) {
		video, err := readSurvey(strings.NewReader(list))
		times := slices.Concat([]float64{0}, spread(video.keySeconds, maxKeySamples), []float64{video.lastSeconds})
		if err == nil && !slices.IsSorted(times) {
			t.Fatalf("the times are %v", times)
		}
	})
}

func FuzzSpokenWords(f *testing.F) {
	f.Add(" Call f(x).\r\n [BLANK_AUDIO] (wind)\n")
	f.Add("Do not\n\n delete it. ")
	f.Fuzz(func(t *testing.T, output string) {
		if words := spokenWords("go\n" + output + "\nstop"); !strings.HasPrefix(words, "go") || !strings.HasSuffix(words, "\nstop") {
			t.Fatalf("the other lines became %q", words)
		}
		if !strings.ContainsAny(output, "[(*") {
			check.Same(t, strings.Fields(spokenWords(output)), strings.Fields(output))
		}
	})
}
