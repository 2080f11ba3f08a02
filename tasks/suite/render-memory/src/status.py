from sizing import megabytes


def line(job):
    return f"#{job.number} {job.paper} at {job.dpi} dpi, {megabytes(job)} MB"


def page(farm):
    return "\n".join([f"{len(farm.running)} in progress", *map(line, sorted(farm.running))])
