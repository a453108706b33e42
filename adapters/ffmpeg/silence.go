package ffmpeg

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"slices"
)

// Levels are in decibels below full scale, each over a window that is about half a syllable long.
const (
	windowSamples = sampleRate / 10
	// Nothing under inaudible is speech.
	inaudible = -60
	// Under faint, a sound is speech only if it rises and falls by minSwing. A fan or a hiss is steady.
	faint    = -30
	minSwing = 6
)

// readLevels returns the level of each whole window of 16-bit samples.
func readLevels(samples io.Reader) ([]float64, error) {
	var levels []float64
	buffered, window := bufio.NewReaderSize(samples, 64<<10), make([]byte, windowSamples*bytesPerSample)
	for {
		_, err := io.ReadFull(buffered, window)
		if err == io.EOF || err == io.ErrUnexpectedEOF {
			return levels, nil
		}
		if err != nil {
			return nil, err
		}
		var power float64
		for pair := range slices.Chunk(window, bytesPerSample) {
			sample := float64(int16(binary.LittleEndian.Uint16(pair))) / -math.MinInt16
			power += sample * sample
		}
		levels = append(levels, 10*math.Log10(power/windowSamples))
	}
}

// isSilent reports whether a recording has no sound, or only a faint and steady one. It sorts levels.
func isSilent(levels []float64) bool {
	if len(levels) == 0 {
		return true
	}
	slices.Sort(levels)
	loudest, background := levels[len(levels)-1], levels[len(levels)/4]
	return loudest < inaudible || loudest < faint && loudest-background < minSwing
}
