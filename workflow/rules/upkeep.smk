# Accepts stored results whose settings are current, after a harmless edit to code or an upgrade.
rule keep:
    log:
        f"{ROOT}/logs/keep.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        marks=lambda _: build.marks_to_keep,
    script:
        "../scripts/keep_results.py"


# Deletes the archived results that no study holds.
rule prune:
    log:
        f"{ROOT}/logs/prune.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        entries=lambda _: build.entries_to_prune,
    script:
        "../scripts/prune_archive.py"


if build.archived:

    rule restore_result:
        input:
            lambda w: build.restored_from(planned(w.result)),
        output:
            f"{ROOT}/{{result}}",
        log:
            f"{ROOT}/logs/restored/{{result}}.log",
        wildcard_constraints:
            result="|".join(re.escape(result.path.removeprefix(f"{ROOT}/")) for result in build.archived),
        localrule: True
        conda:
            "../../envs/actionscape.yaml"
        params:
            python=sys.executable,
            folder=lambda w: str(planned(w.result).place.folder),
            task=lambda w: planned(w.result).own_task or [],
        shell:
            "{params.python:q} -m actionscape.pipeline.jobs.restoring {input:q} {params.folder:q} {output:q} {params.task:q} >{log:q} 2>&1"

    workflow.ruleorder("restore_result", *(stage.rule for stage in STAGES.values()))
