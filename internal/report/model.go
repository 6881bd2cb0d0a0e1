package report

// ModelUse is the part of a report on what a language model was asked.
type ModelUse struct{}

func (*Report) printModelUse(Screen) {}
