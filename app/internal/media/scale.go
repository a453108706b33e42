package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"
	"io"
	"runtime/debug"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers its decoder
	"golang.org/x/sync/semaphore"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain"
	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

const (
	// maxSide is the largest width or height that the model's API takes.
	maxSide = 8000
	// These two bound the time and the memory for an image that must be decoded to be scaled.
	maxMegapixels   = 128
	maxDecodedBytes = 512 << 20
	// bandRows is how much is scaled between two looks at whether the sender has left.
	bandRows = 64
)

var (
	errNotAnImage = errors.New("this is not a PNG, JPEG, GIF or WebP image")
	errUnscalable = fmt.Errorf("it is over %s px on a side, and cannot be scaled", units.Count(maxSide))
)

// scaleSlot lets one image be scaled at a time. Unlike the wait for a mutex, the wait for it can be given up.
var scaleSlot = semaphore.NewWeighted(1)

// picture is an image that the model can take, once it is scaled if it is oversized.
type picture struct {
	layout
	content   *io.SectionReader
	oversized bool
}

// openPicture reads an image's structure, and refuses one that would cost too much to scale.
// Its error is errDamaged if the image is not all there.
func openPicture(mediaType string, content *io.SectionReader) (picture, error) {
	found, err := readLayout(mediaType, content)
	if err != nil {
		return picture{}, err
	}
	p := picture{layout: found, content: content}
	config, _, err := image.DecodeConfig(p.reader(context.Background()))
	// This is how the PNG decoder reports, among other things, a size that overflows.
	if _, unsupported := errors.AsType[png.UnsupportedError](err); unsupported {
		return p, fmt.Errorf("the image cannot be used: %w", err)
	}
	if err != nil && mediaType == "image/png" {
		return p, errDamaged
	}
	if err != nil || max(config.Width, config.Height) <= maxSide {
		return p, nil //nolint:nilerr // the other formats have sound variants that the image package cannot read
	}
	p.oversized = true
	width, height := float64(config.Width), float64(config.Height)
	// A decoder also keeps a few rows, which counts if there are only a few.
	affordable := min(maxMegapixels*1e6, maxDecodedBytes/p.decodedBytes*height/(height+2))
	if width*height > affordable {
		return p, fmt.Errorf("%w: the image declares %d×%d pixels, and one of its kind may have %.0f megapixels",
			domain.ErrLimit, config.Width, config.Height, affordable/1e6)
	}
	return p, nil
}

// scale writes an upright copy that fits maxSide, and returns its media type. It stops when ctx ends.
func (p picture) scale(ctx context.Context, w io.Writer) (string, error) {
	if scaleSlot.Acquire(ctx, 1) != nil {
		return "", context.Cause(ctx)
	}
	defer scaleSlot.Release(1)
	defer debug.FreeOSMemory()

	original, format, err := image.Decode(p.reader(ctx))
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", errUnscalable, err)
	}
	debug.FreeOSMemory() // what the decoder has finished with would add to the peak

	from := original.Bounds()
	fit := func(side int) int {
		return max(1, int(int64(side)*maxSide/int64(max(maxSide, from.Max.X, from.Max.Y))))
	}
	width, height := fit(from.Max.X), fit(from.Max.Y)
	if p.orientation.swapsSides() {
		width, height = height, width
	}
	scaled := image.NewRGBA(image.Rect(0, 0, width, height))
	transform := p.orientation.transform(float64(from.Max.X), float64(from.Max.Y), float64(width), float64(height))
	for top := 0; top < height && ctx.Err() == nil; top += bandRows {
		band := scaled.SubImage(image.Rect(0, top, width, top+bandRows)).(*image.RGBA)
		// The finer scalers are many times slower.
		draw.ApproxBiLinear.Transform(band, transform, original, from, draw.Src, nil)
	}
	w = cancellable{ctx: ctx, writer: w}
	if format == "jpeg" {
		return "image/jpeg", jpeg.Encode(w, scaled, &jpeg.Options{Quality: 90})
	}
	return "image/png", (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(w, scaled)
}

func (p picture) reader(ctx context.Context) io.Reader {
	return cancellable{ctx: ctx, reader: io.NewSectionReader(p.content, 0, p.content.Size())}
}

// cancellable stops a decoder or an encoder, which takes no context, at its next read or write.
type cancellable struct {
	ctx    context.Context
	reader io.Reader
	writer io.Writer
}

func (c cancellable) Read(into []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.reader.Read(into)
}

func (c cancellable) Write(data []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.writer.Write(data)
}

// FitImage returns an image block as the model can take it: whole, under its true type, and scaled if too large.
func FitImage(ctx context.Context, block domain.Content) (domain.Content, error) {
	block.MIMEType = imageType(block.Data)
	if block.MIMEType == "" {
		return block, errNotAnImage
	}
	p, err := openPicture(block.MIMEType, io.NewSectionReader(bytes.NewReader(block.Data), 0, int64(len(block.Data))))
	if err == nil && p.oversized {
		var scaled bytes.Buffer
		block.MIMEType, err = p.scale(ctx, &scaled)
		block.Data = scaled.Bytes()
	}
	if errors.Is(err, errDamaged) || errors.Is(err, errUnscalable) {
		err = fmt.Errorf("the image cannot be used: %w", err)
	}
	return block, err
}
