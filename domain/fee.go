package domain

// WholeInBasisPoints is 100%, the largest rate of a fee.
const WholeInBasisPoints = 10_000

// Fee is a fixed part plus a share of the amount, up to a cap. A zero cap is none.
type Fee struct {
	FixedMinor  int64
	BasisPoints int64
	CapMinor    int64
}

// On returns the fee for an amount. Half a minor unit rounds up.
func (f Fee) On(minor int64) int64 {
	// Split, because the amount times the rate can overflow.
	wholes, rest := minor/WholeInBasisPoints, minor%WholeInBasisPoints
	fee := f.FixedMinor + wholes*f.BasisPoints + (rest*f.BasisPoints+WholeInBasisPoints/2)/WholeInBasisPoints
	if f.CapMinor > 0 {
		return min(fee, f.CapMinor)
	}
	return fee
}
