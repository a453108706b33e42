package media

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/image/math/f64"
)

const exifPrefix = "Exif\x00\x00"

// orientation is EXIF's number, from 1 to 8, for how a photo's pixels must be mirrored and turned. Zero is upright too.
type orientation uint16

// orientationOf finds the tag in the first directory of EXIF data, which is laid out as a TIFF file.
func orientationOf(exif []byte) orientation {
	const tag, entryBytes = 0x0112, 12
	tiff := bytes.TrimPrefix(exif, []byte(exifPrefix))
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return 0
	}
	count, entries := order.Uint16(tiff[start:]), tiff[start+2:]
	for ; count > 0 && len(entries) >= entryBytes; count, entries = count-1, entries[entryBytes:] {
		if value := order.Uint16(entries[8:]); order.Uint16(entries) == tag && value <= 8 {
			return orientation(value)
		}
	}
	return 0
}

func (o orientation) swapsSides() bool { return o >= 5 }

// transform maps an image's pixels to their upright places, scaled from one size to another. to is the upright size.
func (o orientation) transform(fromWidth, fromHeight, toWidth, toHeight float64) f64.Aff3 {
	m := f64.Aff3{toWidth / fromWidth, 0, 0, 0, toHeight / fromHeight, 0}
	if o.swapsSides() {
		m = f64.Aff3{0, toWidth / fromHeight, 0, toHeight / fromWidth, 0, 0}
	}
	if o == 2 || o == 3 || o == 6 || o == 7 { // left and right change places
		m[0], m[1], m[2] = -m[0], -m[1], toWidth
	}
	if o == 3 || o == 4 || o == 7 || o == 8 { // top and bottom do
		m[3], m[4], m[5] = -m[3], -m[4], toHeight
	}
	return m
}
