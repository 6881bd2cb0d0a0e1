package report

// TestChanges is the part of a report on the change to the tests.
type TestChanges struct {
	Integrity []struct{} `json:"integrity"`
}

func noTestChanges() TestChanges { return TestChanges{Integrity: []struct{}{}} }

func (*Report) printTestChanges(Screen) {}
