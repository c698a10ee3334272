# Every kind of limit is checked on each send, and none is reached.
tiers:
  standard:
    USD:
      perSendMinor: 10_000_000
      dailyMinor: 1_000_000_000
      monthlyMinor: 10_000_000_000
      dailyCount: 1_000_000
fees:
  USD:
    fixedMinor: 10
    basisPoints: 50
    capMinor: 500
blocked:
  names: [Blocked Person]
  destinations: ["0000000666"]
