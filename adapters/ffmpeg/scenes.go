package ffmpeg

import "slices"

// alikeLevels is how far, out of 255, compression alone moves a thumbnail's pixel.
const alikeLevels = 4

// scene is a run of neighbouring samples.
type scene struct {
	first, count int
	sums         []float64 // of each value of the thumbnails
}

// chooseScenes returns, in order, the indexes of at most limit thumbnails that stand for all of them.
// It joins the two most similar neighbours until few enough scenes are left, and takes the middle
// of each, which is clear of any transition. A scene that looks like the one before it is left out.
func chooseScenes(thumbnails [][]byte, limit int) []int {
	scenes := make([]scene, len(thumbnails))
	for i, thumbnail := range thumbnails {
		scenes[i] = scene{first: i, count: 1, sums: make([]float64, len(thumbnail))}
		for k, value := range thumbnail {
			scenes[i].sums[k] = float64(value)
		}
	}
	for len(scenes) > limit {
		costs := make([]float64, len(scenes)-1)
		for i := range costs {
			costs[i] = scenes[i].costOfJoining(scenes[i+1])
		}
		cheapest := slices.Index(costs, slices.Min(costs))
		scenes[cheapest].join(scenes[cheapest+1])
		scenes = slices.Delete(scenes, cheapest+1, cheapest+2)
	}
	var chosen []int
	for _, each := range scenes {
		middle := each.first + (each.count-1)/2
		if len(chosen) == 0 || !alike(thumbnails[chosen[len(chosen)-1]], thumbnails[middle]) {
			chosen = append(chosen, middle)
		}
	}
	return chosen
}

// costOfJoining is Ward's criterion: how much the variance within scenes would grow.
func (s *scene) costOfJoining(next scene) float64 {
	m, n := float64(s.count), float64(next.count)
	var distance float64
	for k := range s.sums {
		difference := s.sums[k]/m - next.sums[k]/n
		distance += difference * difference
	}
	return distance * m * n / (m + n)
}

func (s *scene) join(next scene) {
	s.count += next.count
	for k := range s.sums {
		s.sums[k] += next.sums[k]
	}
}

func alike(a, b []byte) bool {
	return slices.EqualFunc(a, b, func(x, y byte) bool { return max(x, y)-min(x, y) <= alikeLevels })
}
