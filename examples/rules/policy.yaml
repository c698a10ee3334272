tiers:
  standard:
    USD:
      dailyMinor: 100_000
fees:
  USD:
    fixedMinor: 30
    basisPoints: 100
