package ffmpeg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
)

// survey is what a video's packets tell without being decoded. Its header is no help,
// since a browser's recording states neither a duration nor a frame rate.
type survey struct {
	frames int
	// pixels is the area of one frame.
	pixels float64
	// lastSeconds is the time of the last frame, and keySeconds those of the key frames, in order.
	lastSeconds float64
	keySeconds  []float64
}

func (j job) survey(ctx context.Context) (survey, error) {
	const name = "packets.txt"
	// The capital V leaves out cover art.
	err := j.ffmpeg(ctx, j.read(), "-map", "0:V:0", "-c", "copy", "-f", "framecrc", name)
	if err != nil {
		return survey{}, err
	}
	packets, err := os.Open(j.path(name))
	if err != nil {
		return survey{}, err
	}
	defer packets.Close()
	return readSurvey(packets)
}

// readSurvey reads ffmpeg's framecrc format: header lines that begin with #, and then a line for each
// packet, "stream, dts, pts, duration, size, checksum". Any but a plain key frame goes on with ", F=flags".
func readSurvey(packets io.Reader) (survey, error) {
	var video survey
	var tickSeconds float64
	lines := bufio.NewScanner(packets)
	for lines.Scan() {
		line := lines.Text()
		if strings.HasPrefix(line, "#") {
			var a, b uint32
			if _, err := fmt.Sscanf(line, "#tb 0: %d/%d", &a, &b); err == nil && b > 0 {
				tickSeconds = float64(a) / float64(b)
			}
			if _, err := fmt.Sscanf(line, "#dimensions 0: %dx%d", &a, &b); err == nil {
				video.pixels = float64(a) * float64(b)
			}
			continue
		}
		fields := strings.Split(line, ",")
		if len(fields) < 6 {
			return survey{}, fmt.Errorf("ffmpeg listed a packet as %.100q", line)
		}
		// A packet with no time of its own lists the lowest number there is, and AVI has only the dts.
		dts, _ := strconv.ParseInt(strings.TrimSpace(fields[1]), 10, 64)
		pts, _ := strconv.ParseInt(strings.TrimSpace(fields[2]), 10, 64)
		seconds := float64(max(0, dts, pts)) * tickSeconds
		video.frames++
		video.lastSeconds = max(video.lastSeconds, seconds)
		if !strings.Contains(line, "F=") {
			video.keySeconds = append(video.keySeconds, seconds)
		}
	}
	slices.Sort(video.keySeconds)
	return video, lines.Err()
}
