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
	"github.com/aiuiclaudechannel/aiui-claude-channel/internal/units"
)

const (
	// maxSide is the largest width or height that the model's API takes.
	maxSide = 8000
	// maxMegapixels bounds the memory for an image that must be decoded to be scaled.
	maxMegapixels = 128
)

// scaleMu lets one image be scaled at a time, since a decoded image can take half a gigabyte.
var scaleMu sync.Mutex

// needsScaling reports, from an image's header alone, whether a side is over maxSide. It
// refuses an image that would take too much memory to scale. An image whose header cannot be
// read is passed on as it is.
func needsScaling(r io.Reader) (bool, error) {
	config, _, err := image.DecodeConfig(r)
	// This is how the PNG decoder reports, among other things, a size that overflows.
	if _, unsupported := errors.AsType[png.UnsupportedError](err); unsupported {
		return false, fmt.Errorf("the image cannot be used: %w", err)
	}
	if err != nil || max(config.Width, config.Height) <= maxSide {
		return false, nil //nolint:nilerr // an unreadable header is no reason to refuse the file
	}
	pixels := float64(config.Width) * float64(config.Height)
	if config.ColorModel == color.RGBA64Model || config.ColorModel == color.NRGBA64Model {
		pixels *= 2 // at 16 bits a channel, a pixel takes twice the memory
	}
	if pixels > maxMegapixels*1e6 {
		return false, fmt.Errorf("%w: the image declares %d×%d pixels, and an image may have %d megapixels (%d at 16 bits)",
			domain.ErrLimit, config.Width, config.Height, maxMegapixels, maxMegapixels/2)
	}
	return true, nil
}

// scale writes a copy that fits maxSide, and returns its media type.
func scale(w io.Writer, r io.Reader) (string, error) {
	scaleMu.Lock()
	defer scaleMu.Unlock()
	defer debug.FreeOSMemory()

	original, format, err := image.Decode(r)
	if err != nil {
		return "", fmt.Errorf("the image is over %s px on a side and cannot be scaled: %w", units.Count(maxSide), err)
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
	block.MIMEType = imageType(block.Data)
	if block.MIMEType == "" {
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
