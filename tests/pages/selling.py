"""Driving the shared editors."""


def add_rule(page, first, kind, second):
    page.enter("rule", first[0]).enter(f"rule={first[1]}", True).click(f"shown-rule kind={kind}")
    return page.enter("rule other", second[0]).enter(f"rule other={second[1]}", True).click("Add the rule")
