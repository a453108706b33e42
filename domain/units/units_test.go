package units_test

import (
	"fmt"

	"github.com/aiuiclaudechannel/aiui-claude-channel/domain/units"
)

func ExampleBytes() {
	for _, size := range []int64{0, 256, 2000, 64 << 10, 1536 << 10, 10 << 30} {
		fmt.Println(units.Bytes(size))
	}
	// Output:
	// 0 bytes
	// 256 bytes
	// 2,000 bytes
	// 64 KiB
	// 1,536 KiB
	// 10 GiB
}

func ExampleCount() {
	fmt.Println(units.Count(100), units.Count(4096), units.Count(1_000_000), units.Count(-100_000))
	// Output: 100 4,096 1,000,000 -100,000
}

func ExampleHead() {
	fmt.Printf("%q %q %q %q\n", units.Head("naïve", 2), units.Head("naïve", 3), units.Head("naïve", 4), units.Head("日本", 2))
	// Output: "na" "na" "naï" ""
}

func ExampleTail() {
	fmt.Printf("%q %q %q %q\n", units.Tail("naïve", 3), units.Tail("naïve", 4), units.Tail("naïve", 9), units.Tail("日本", 2))
	// Output: "ve" "ïve" "naïve" ""
}
