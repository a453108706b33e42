package ffmpeg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"github.com/aiuiclaudechannel/aiui-claude-channel/ports"
)

const (
	// A video is sampled at even steps, and the pictures are chosen from the samples.
	maxSamples     = 100
	minStepSeconds = 0.25
	// A video with more pixels than this, half a minute at 1080p and 30 frames a second,
	// would take too long to decode. Only some of its key frames are sampled.
	maxDecodedPixels = 2e9
	maxKeySamples    = 24
	// fit scales a picture down to the largest size that the model sees in full.
	fit        = "scale='min(1568,iw)':'min(1568,ih)':force_original_aspect_ratio=decrease,format=yuvj420p"
	quality    = "3"
	sampleName = "%03d.jpg"
)

func (d *decoder) Frames(ctx context.Context, path string, limit int) ([]ports.VideoFrame, error) {
	if limit <= 0 {
		return nil, nil
	}
	j, end, err := begin(ctx, d.videoSlots, path)
	if err != nil {
		return nil, err
	}
	defer end()

	video, err := j.survey(ctx)
	if errors.Is(err, errNoStream) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	sample := j.sampleEvenly
	if video.lastSeconds == 0 || float64(video.frames)*video.pixels > maxDecodedPixels && len(video.keySeconds) >= limit {
		sample = j.sampleKeyFrames
	}
	seconds, err := sample(ctx, video)
	if err != nil {
		return nil, err
	}
	if len(seconds) == 0 {
		return nil, errors.New("no frame of the video could be decoded")
	}
	thumbnails, err := j.thumbnails(ctx, len(seconds))
	if err != nil {
		return nil, err
	}
	var frames []ports.VideoFrame
	for _, index := range chooseScenes(thumbnails, limit) {
		picture, err := os.ReadFile(j.samplePath(index))
		if err != nil {
			return nil, err
		}
		frames = append(frames, ports.VideoFrame{Seconds: seconds[index], JPEG: picture})
	}
	return frames, nil
}

// sampleEvenly decodes the whole video, writes what shows at the end of each step, and returns those times.
func (j job) sampleEvenly(ctx context.Context, video survey) (seconds []float64, err error) {
	step := max(minStepSeconds, video.lastSeconds/(maxSamples-1))
	// Rounding down keeps the last frame, which in a screen recording may be the only one of its scene.
	filter := fmt.Sprintf("fps=%f:round=down:eof_action=pass,%s", 1/step, fit)
	err = j.ffmpeg(ctx, j.read(), "-map", "0:V:0", "-vf", filter,
		"-frames:v", strconv.Itoa(maxSamples), "-q:v", quality, "-start_number", "0", sampleName)
	for err == nil && j.hasSample(len(seconds)) {
		seconds = append(seconds, min(float64(len(seconds)+1)*step, video.lastSeconds))
	}
	return seconds, err
}

// sampleKeyFrames writes some key frames, which decode by themselves, and returns their times.
func (j job) sampleKeyFrames(ctx context.Context, video survey) (seconds []float64, err error) {
	for _, at := range spread(video.keySeconds, maxKeySamples) {
		err := j.ffmpeg(ctx, j.read("-ss", fmt.Sprintf("%f", at)), "-map", "0:V:0", "-vf", fit,
			"-frames:v", "1", "-q:v", quality, "-start_number", strconv.Itoa(len(seconds)), sampleName)
		if err != nil {
			return nil, err
		}
		if j.hasSample(len(seconds)) {
			seconds = append(seconds, at)
		}
	}
	return seconds, nil
}

// thumbnails returns each of count samples as a few RGB pixels.
func (j job) thumbnails(ctx context.Context, count int) ([][]byte, error) {
	const width, height, name = 64, 36, "thumbnails.rgb"
	err := j.ffmpeg(ctx, []string{"-start_number", "0", "-i", sampleName},
		"-vf", fmt.Sprintf("scale=%d:%d:flags=area", width, height), "-pix_fmt", "rgb24", "-f", "rawvideo", name)
	if err != nil {
		return nil, err
	}
	pixels, err := os.ReadFile(j.path(name))
	if err != nil {
		return nil, err
	}
	if len(pixels) != count*width*height*3 {
		return nil, fmt.Errorf("ffmpeg did not make one thumbnail for each of %d pictures", count)
	}
	return slices.Collect(slices.Chunk(pixels, width*height*3)), nil
}

func (j job) samplePath(index int) string { return j.path(fmt.Sprintf(sampleName, index)) }

func (j job) hasSample(index int) bool {
	_, err := os.Stat(j.samplePath(index))
	return err == nil
}

// spread returns at most count of the values, evenly spaced, with the first and the last.
func spread(values []float64, count int) []float64 {
	if len(values) <= count {
		return values
	}
	chosen := make([]float64, count)
	for i := range chosen {
		chosen[i] = values[i*(len(values)-1)/(count-1)]
	}
	return chosen
}
