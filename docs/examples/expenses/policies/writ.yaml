settings:
  # Over each amount, a claim needs that many approvals.
  tiers: {one_manager: 100, two_managers: 1000}
  monthly_cap: 2000
