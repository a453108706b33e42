package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// errDamaged marks a file that does not have the structure of its format.
var errDamaged = errors.New("it is cut off or damaged")

// layout is what an image's structure tells and the image package does not.
type layout struct {
	// decodedBytes is about how much memory the decoder takes for each pixel.
	decodedBytes float64
	orientation  orientation
}

// readLayout checks that an image is all there. It decodes no pixels, which would take a hundred times as long.
func readLayout(mediaType string, content *io.SectionReader) (layout, error) {
	r := newCursor(content, 0)
	var found layout
	switch mediaType {
	case "image/png":
		found = readPNG(r)
	case "image/jpeg":
		found = readJPEG(r)
	case "image/gif":
		found = readGIF(r)
	default:
		found = readWebP(r)
	}
	return found, r.err
}

func readPNG(r *cursor) (found layout) {
	const grey, paletted = 0, 3
	r.skip(8)
	header := r.next(25) // the first chunk
	r.require(string(header[4:8]) == "IHDR")
	depth, colour, interlaced := header[16], header[17], header[20] != 0
	channels := 4
	if colour == grey || colour == paletted {
		channels = 1
	}
	for r.err == nil {
		chunk := r.next(8)
		size, name := int64(binary.BigEndian.Uint32(chunk)), string(chunk[4:])
		if name == "IDAT" {
			break
		}
		if name == "tRNS" && colour == grey {
			channels = 4
		}
		if name == "eXIf" {
			found.orientation = orientationOf(r.peek(size))
		}
		r.skip(size + 4)
	}
	r.requireLater("\x00\x00\x00\x00IEND\xae\x42\x60\x82")
	found.decodedBytes = float64(channels * max(1, int(depth)/8))
	if interlaced { // the passes are decoded apart, and then merged
		found.decodedBytes *= 2
	}
	return found
}

func readJPEG(r *cursor) (found layout) {
	const progressiveFrame, startOfScan, app1 = 0xc2, 0xda, 0xe1
	r.skip(2)
	for r.err == nil {
		marker := nextMarker(r)
		if marker == startOfScan {
			break
		}
		size := int64(binary.BigEndian.Uint16(r.next(2))) - 2
		switch segment := r.peek(size); {
		case marker == app1 && bytes.HasPrefix(segment, []byte(exifPrefix)):
			found.orientation = orientationOf(segment)
		case marker&0xf0 == 0xc0 && marker != 0xc4 && marker != 0xc8 && marker != 0xcc: // the kinds of frame header
			found.decodedBytes = jpegBytes(segment, marker == progressiveFrame)
		}
		r.skip(size)
	}
	r.require(found.decodedBytes > 0)
	// The search begins here because a thumbnail has an end marker too.
	r.requireLater("\xff\xd9")
	return found
}

// nextMarker passes over padding and stray bytes, as decoders do.
func nextMarker(r *cursor) byte {
	for previous := byte(0); r.err == nil; {
		current := r.next(1)[0]
		if previous == 0xff && current != 0xff && current != 0 {
			return current
		}
		previous = current
	}
	return 0
}

// jpegBytes reads a frame header: 6 bytes, and then 3 for each component, of which the second has its sampling factors.
func jpegBytes(frame []byte, progressive bool) float64 {
	var samples, densest int
	for i := 7; i < len(frame); i += 3 {
		density := int(frame[i]>>4) * int(frame[i]&0xf)
		samples, densest = samples+density, max(densest, density)
	}
	perPixel := float64(samples) / float64(max(densest, 1))
	if progressive { // every coefficient is kept, in 4 bytes
		perPixel *= 5
	}
	if len(frame) > 6+3*3 { // four components are converted into a second image
		perPixel += 4
	}
	return perPixel
}

// readGIF goes as far as the end of the first frame, which is all that the model sees.
func readGIF(r *cursor) layout {
	const extension, frame = 0x21, 0x2c
	skipPalette := func(flags byte) {
		if flags&0x80 != 0 {
			r.skip(6 << (flags & 7))
		}
	}
	skipPalette(r.next(13)[10])
	for block := byte(0); block != frame && r.err == nil; {
		block = r.next(1)[0]
		r.require(block == extension || block == frame)
		if block == frame {
			skipPalette(r.next(9)[8])
		}
		r.skip(1)
		for size := r.next(1)[0]; size > 0; size = r.next(1)[0] {
			r.skip(int64(size))
		}
	}
	return layout{decodedBytes: 2} // if it is interlaced
}

func readWebP(r *cursor) layout {
	found := layout{decodedBytes: 4}
	end := 8 + int64(binary.LittleEndian.Uint32(r.next(12)[4:]))
	hasPixels := false
	for r.offset < end && r.err == nil {
		chunk := r.next(8)
		name, size := string(chunk[:4]), int64(binary.LittleEndian.Uint32(chunk[4:]))
		hasPixels = hasPixels || name == "VP8 " || name == "VP8L" || name == "ANMF"
		if name == "VP8L" || name == "ALPH" { // a lossless decoder may copy its image
			found.decodedBytes = 8
		}
		if name == "EXIF" {
			found.orientation = orientationOf(r.peek(size))
		}
		r.skip(size)
		r.skip(min(size%2, max(0, end-r.offset)))
	}
	r.require(hasPixels)
	return found
}

// checkPDF looks for the trailer where readers do, near the end. One that is written for the web has another near its start.
func checkPDF(content *io.SectionReader) error {
	r := newCursor(content, max(0, content.Size()-headBytes))
	r.requireLater("%%EOF")
	return r.err
}
