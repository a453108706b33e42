package media

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"
	"io"
	"runtime/debug"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers its decoder

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
)

const (
	// maxSide is the largest width or height that the model's API takes.
	maxSide   = 8000
	maxPixels = 128_000_000
)

// oneAtATime bounds memory: a decoded image can take half a gigabyte.
var oneAtATime sync.Mutex

// needsScaling reads only an image's header. One that cannot be read is left as it is.
func needsScaling(r io.Reader) (bool, error) {
	config, _, err := image.DecodeConfig(r)
	if _, absurd := errors.AsType[png.UnsupportedError](err); absurd {
		return false, fmt.Errorf("the image cannot be used: %w", err)
	}
	if err != nil || max(config.Width, config.Height) <= maxSide {
		return false, nil //nolint:nilerr // see above
	}
	pixels := float64(config.Width) * float64(config.Height)
	if config.ColorModel == color.RGBA64Model || config.ColorModel == color.NRGBA64Model {
		pixels *= 2
	}
	if pixels > maxPixels {
		return false, fmt.Errorf("%w: the image declares %d×%d pixels, and an image may have 128 megapixels (64 at 16 bits)", domain.ErrLimit, config.Width, config.Height)
	}
	return true, nil
}

// scale writes a copy that fits maxSide, and returns its media type.
func scale(w io.Writer, r io.Reader) (string, error) {
	oneAtATime.Lock()
	defer oneAtATime.Unlock()
	defer debug.FreeOSMemory()

	original, format, err := image.Decode(r)
	if err != nil {
		return "", fmt.Errorf("the image is over 8,000 px on a side and cannot be scaled: %w", err)
	}
	size := original.Bounds().Size()
	longest := max(size.X, size.Y)
	fit := func(side int) int { return max(1, int(int64(side)*maxSide/int64(longest))) }
	scaled := image.NewRGBA(image.Rect(0, 0, fit(size.X), fit(size.Y)))
	// The finer scalers need 32 bytes a pixel more.
	draw.ApproxBiLinear.Scale(scaled, scaled.Bounds(), original, original.Bounds(), draw.Src, nil)
	if format == "jpeg" {
		return "image/jpeg", jpeg.Encode(w, scaled, &jpeg.Options{Quality: 90})
	}
	return "image/png", (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, scaled)
}

// FitImage returns an image block as the model can take it: under its true type, and scaled if too large.
func FitImage(block domain.Content) (domain.Content, error) {
	if block.MIMEType = imageType(block.Data); block.MIMEType == "" {
		return block, errNotAnImage
	}
	tooLarge, err := needsScaling(bytes.NewReader(block.Data))
	if !tooLarge {
		return block, err
	}
	var scaled bytes.Buffer
	block.MIMEType, err = scale(&scaled, bytes.NewReader(block.Data))
	block.Data = scaled.Bytes()
	return block, err
}

var errNotAnImage = errors.New("this is not a PNG, JPEG, GIF or WebP image")
