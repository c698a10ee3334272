package statement

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sendonce/sendonce/ports"
)

var (
	clockPart = regexp.MustCompile(`(?i)(?:T|,? +|,? +at +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? *([AP]M)? *(Z|UTC|GMT)? *(?:([+-]\d\d?):?(\d\d)?)?$`)

	numberEndings = []string{"", "st", "nd", "rd", "th"}

	errNoDate = errors.New("is not a date such as 2027-01-31 or 2027-01-31 14:05: correct it, or ignore dates with --column date=")
)

// writtenDate is a date as it is written, before the order of its day and month is known.
type writtenDate struct {
	year, month, day int
	// swappable is set for such as 01/02/2027, which is held day first.
	swappable bool
	dotted    bool
	// shortYear is set for such as 27/01/02, whose year may be first or last.
	shortYear bool

	timed                bool
	hour, minute, second int
	zone                 *time.Location
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func readDate(text string) (d writtenDate, _ error) {
	text = strings.Join(strings.Fields(text), " ")
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		// The search begins near the clock, since it is slow.
		if clock := clockPart.FindStringSubmatch(text[max(colon-len(", at 12"), 0):]); clock != nil {
			text = strings.TrimSuffix(text, clock[0])
			d.readClock(clock[1:])
		}
	}
	if len(text) == len("20060102") && strings.Trim(text, "0123456789") == "" {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	numbers := make([]string, 0, 3)
	for _, word := range words(text) {
		if suffix := strings.TrimLeftFunc(word, isDigit); suffix != word && slices.Contains(numberEndings, suffix) {
			numbers = append(numbers, strings.TrimSuffix(word, suffix))
		} else if month := monthNamed(word); month != 0 && d.month == 0 {
			d.month = month
		} else if !isWeekday(word) {
			return d, errNoDate
		}
	}

	var year string
	switch named := d.month != 0; {
	case named && len(numbers) == 2 && len(numbers[0]) == 4:
		year, d.day = numbers[0], number(numbers[1])
	case named && len(numbers) == 2:
		d.day, year = number(numbers[0]), numbers[1]
	case named || len(numbers) != 3:
		return d, errNoDate
	case len(numbers[0]) == 4:
		year, d.month, d.day = numbers[0], number(numbers[1]), number(numbers[2])
	default:
		d.day, d.month, year = number(numbers[0]), number(numbers[1]), numbers[2]
		d.swappable, d.dotted = true, strings.Contains(text, ".")
	}
	if len(year) == 2 {
		year, d.shortYear = "20"+year, true
	}
	if d.year = number(year); d.year < 2000 || d.year > 2200 {
		return d, errNoDate
	}
	return d, nil
}

func (d *writtenDate) readClock(parts []string) {
	half, utc, offsetHours, offsetMinutes := strings.ToUpper(parts[3]), parts[4], parts[5], parts[6]
	d.timed, d.hour, d.minute, d.second = true, number(parts[0]), number(parts[1]), number(parts[2])
	if half == "AM" && d.hour == 12 {
		d.hour = 0
	} else if half == "PM" && d.hour < 12 {
		d.hour += 12
	}
	if offsetHours != "" {
		d.zone = time.FixedZone("", number(offsetHours)*3600+number(offsetHours[:1]+offsetMinutes)*60)
	} else if utc != "" {
		d.zone = time.UTC
	}
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}

func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if abbreviates(word, month.String()) {
			return int(month)
		}
	}
	return 0
}

func isWeekday(word string) bool {
	for day := time.Sunday; day <= time.Saturday; day++ {
		if abbreviates(word, day.String()) {
			return true
		}
	}
	return false
}

func isDate(text string) bool {
	_, err := readDate(text)
	return err == nil
}

// yearFirst is the other reading of a date with a short year.
func (d writtenDate) yearFirst() writtenDate {
	d.year, d.day, d.swappable, d.shortYear = 2000+d.day, d.year-2000, false, false
	return d
}

// near reports whether the date can be read as a day from six months before the period to a month after it.
func (d writtenDate) near(period ports.Period) bool {
	return slices.ContainsFunc([]DateOrder{DayFirst, MonthFirst}, func(order DateOrder) bool {
		day, err := d.time(order, time.UTC)
		return err == nil && day.After(period.From.AddDate(0, -6, 0)) && day.Before(period.To.AddDate(0, 1, 0))
	})
}

// order is what the date itself proves. Nobody writes the month first with dots.
func (d writtenDate) order() DateOrder {
	switch {
	case d.swappable && d.month > 12:
		return MonthFirst
	case d.swappable && (d.day > 12 || d.dotted):
		return DayFirst
	}
	return ""
}

func (d writtenDate) time(order DateOrder, zone *time.Location) (time.Time, error) {
	switch {
	case d.swappable && order == "" && d.day != d.month:
		return time.Time{}, errors.New("may have the day or the month first: say which with --dates dmy or --dates mdy")
	case d.swappable && order == MonthFirst:
		d.day, d.month = d.month, d.day
	}
	day := time.Date(d.year, time.Month(d.month), d.day, 0, 0, 0, 0, time.UTC)
	if day.Day() != d.day || int(day.Month()) != d.month || d.hour > 23 || d.minute > 59 || d.second > 60 {
		return time.Time{}, errors.New("does not exist: correct it, or check --dates")
	}
	if d.zone != nil {
		zone = d.zone
	}
	return time.Date(d.year, day.Month(), d.day, d.hour, d.minute, d.second, 0, zone), nil
}
