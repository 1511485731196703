"""The edit form, as a browser would send it back."""


def as_submitted(page):
    criteria = page.context["criteria"]
    forms = [page.context["form"], criteria.management_form, *criteria]
    values = {field.html_name: field.value() for form in forms for field in form}
    kept = {name: value for name, value in values.items() if value not in (None, False)}
    return kept | {"taskpack": values["taskpack"].replace("\n", "\r\n")}
