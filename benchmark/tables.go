package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// slowSuite is the time in seconds above which diffcatch should beat a plain run, if every mutant is caught.
const slowSuite = 5

func tables(checkouts []*checkout, all runs) string {
	return strings.Join(slices.DeleteFunc([]string{
		summaryTable(checkouts, all), peerTable(checkouts, all), suiteTable(checkouts, all), rerunTable(checkouts, all), oracleTable(checkouts, all),
	}, func(table string) bool { return table == "" }), "\n")
}

// table is empty if it has no rows.
func table(rows [][]string, header ...string) string {
	if len(rows) == 0 {
		return ""
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := line(header) + strings.Repeat("|---", len(header)) + "|\n"
	for _, row := range rows {
		text += line(row)
	}
	return text
}

// figure has about three digits.
func figure(value float64) string {
	switch {
	case value >= 100:
		return fmt.Sprintf("%.0f", value)
	case value >= 10:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.2f", value)
}

func atLeast(value float64, isBound bool) string {
	if isBound {
		return "> " + figure(value)
	}
	return figure(value)
}

// cell is a run's time, and the count of its mutants if it has any.
func (r *run) cell() string {
	switch {
	case r == nil:
		return ""
	case r.Outcome == failed:
		return "fails"
	case len(r.Verdicts) > 0:
		return fmt.Sprintf("%s (%d)", figure(r.Seconds), len(r.Verdicts))
	}
	return atLeast(r.Seconds, r.Outcome == stopped)
}

func (r *run) survivors() int {
	return len(slices.DeleteFunc(slices.Clone(r.Verdicts), func(v verdict) bool { return v.Status != missed }))
}

func summaryTable(checkouts []*checkout, all runs) string {
	var rows [][]string
	for _, runner := range runners {
		var ratios []float64
		var unfinished []string
		isBound := false
		for _, c := range checkouts {
			switch ours, theirs := all.typical(c.Name, cold), all.fastestPeer(c.Name); {
			case c.Runner != runner || ours == nil:
			case ours.Outcome != completed:
				unfinished = append(unfinished, c.Name)
			case theirs != nil:
				ratios = append(ratios, theirs.Seconds/ours.Seconds)
				isBound = isBound || theirs.Outcome == stopped
			}
		}
		if len(ratios) > 0 {
			mean := atLeast(geometricMean(ratios), isBound)
			rows = append(rows, []string{runner, strconv.Itoa(len(ratios)), mean, figure(slices.Min(ratios)), strings.Join(unfinished, ", ")})
		}
	}
	return table(rows, "Runner", "Commits", "Geometric mean of the ratios", "Least", "Left out, as diffcatch did not finish")
}

func peerTable(checkouts []*checkout, all runs) string {
	var rows [][]string
	for _, c := range checkouts {
		ours, theirs := all.typical(c.Name, cold), all.fastestPeer(c.Name)
		if ours == nil {
			continue
		}
		fastest, ratio, memory := "", "", humanize.Bytes(uint64(ours.PeakBytes))
		if theirs != nil {
			fastest = theirs.Tool + " " + theirs.cell()
			memory += ", " + humanize.Bytes(uint64(theirs.PeakBytes))
			if ours.Outcome == completed {
				ratio = atLeast(theirs.Seconds/ours.Seconds, theirs.Outcome == stopped)
			} else if ours.Outcome == stopped && theirs.Outcome == completed {
				ratio = "< " + figure(theirs.Seconds/ours.Seconds)
			}
		}
		var others []string
		for _, peer := range peersOf(c.Runner) {
			if r := all.typical(c.Name, peer.name); r != nil && (theirs == nil || r.Tool != theirs.Tool) {
				others = append(others, r.Tool+" "+r.cell())
			}
		}
		count := strconv.Itoa(len(all.of(c.Name, cold)))
		rows = append(rows, []string{c.Name, ours.cell(), fastest, ratio, memory, count, strings.Join(others, ", ")})
	}
	return table(rows, "Commit", "diffcatch", "Fastest peer", "Ratio", "Peak memory of each", "Runs", "Other peers")
}

func suiteTable(checkouts []*checkout, all runs) string {
	var rows [][]string
	var withSurvivors, allCaught []float64
	for _, c := range checkouts {
		ours, suite := all.typical(c.Name, cold), all.finished(c.Name, plain)
		if ours == nil || ours.Outcome == failed || suite == nil {
			continue
		}
		ratio := ours.Seconds / suite.Seconds
		if ours.Outcome == stopped {
			rows = append(rows, []string{c.Name, figure(suite.Seconds), ours.cell(), "", atLeast(ratio, true)})
			continue
		}
		if ours.survivors() > 0 {
			withSurvivors = append(withSurvivors, ratio)
		} else if suite.Seconds > slowSuite {
			allCaught = append(allCaught, ratio)
		}
		rows = append(rows, []string{c.Name, figure(suite.Seconds), figure(ours.Seconds), strconv.Itoa(ours.survivors()), figure(ratio)})
	}
	if len(withSurvivors) > 0 {
		rows = append(rows, []string{"**Median of those that finished with survivors**", "", "", "", figure(median(withSurvivors))})
	}
	if len(allCaught) > 0 {
		rows = append(rows, []string{fmt.Sprintf("**Median with none, and a suite of over %d s**", slowSuite), "", "", "", figure(median(allCaught))})
	}
	return table(rows, "Commit", "Plain run", "diffcatch", "Survivors", "Ratio")
}

func rerunTable(checkouts []*checkout, all runs) string {
	var rows [][]string
	for _, c := range checkouts {
		ours := all.finished(c.Name, cold)
		if ours == nil {
			continue
		}
		share := func(tool string) string {
			if r := all.finished(c.Name, tool); r != nil {
				return fmt.Sprintf("%s (%.0f%%)", figure(r.Seconds), 100*r.Seconds/ours.Seconds)
			}
			return all.typical(c.Name, tool).cell()
		}
		milliseconds := func(tool string) string {
			if r := all.finished(c.Name, tool); r != nil {
				return fmt.Sprintf("%.0f ms", 1000*r.Seconds)
			}
			return all.typical(c.Name, tool).cell()
		}
		rows = append(rows, []string{c.Name, figure(ours.Seconds), share(rerun), share(addedTest), milliseconds(idle), milliseconds(gitStatus)})
	}
	return table(rows, "Commit", "Cold", "Again", "After adding a test", "Nothing to judge", "`git status`")
}

func oracleTable(checkouts []*checkout, all runs) string {
	var rows [][]string
	for _, t := range append([]tool{diffcatch}, peers...) {
		var names []string
		checked, wrong := 0, map[string]int{}
		for _, c := range checkouts {
			r := all.finished(c.Name, t.name)
			if r == nil || !slices.ContainsFunc(r.Verdicts, func(v verdict) bool { return v.Oracle != "" }) {
				continue
			}
			names = append(names, c.Name)
			for _, v := range r.Verdicts {
				if v.Oracle != "" {
					checked++
				}
				if v.Oracle != "" && v.Oracle != v.Status {
					wrong[v.Status]++
				}
			}
		}
		if checked > 0 {
			rows = append(rows, []string{t.name, strings.Join(names, ", "), strconv.Itoa(checked), strconv.Itoa(wrong[caught]), strconv.Itoa(wrong[missed])})
		}
	}
	return table(rows, "Tool", "Commits", "Verdicts checked", "Called caught, but the suite passes", "Called missed, but it fails")
}
