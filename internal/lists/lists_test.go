package lists

import (
	"fmt"
	"slices"
	"testing"
)

func isOdd(n int) bool { return n%2 == 1 }

func TestKeepLeavesItsListAlone(t *testing.T) {
	list := []int{2, 1, 3}
	if kept := Keep(list, isOdd); !slices.Equal(kept, []int{1, 3}) || list[0] != 2 {
		t.Errorf("kept %v of %v", kept, list)
	}
	if Keep(nil, isOdd) != nil || Keep(list[:1], isOdd) == nil {
		t.Error("only nil gives nil")
	}
}

func TestGroupBy(t *testing.T) {
	if got := fmt.Sprint(GroupBy([]int{3, 2, 1}, isOdd)); got != "map[false:[2] true:[3 1]]" {
		t.Error(got)
	}
}
