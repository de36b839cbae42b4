# Accepts stored results whose settings are current, after a harmless edit to code or an upgrade.
rule keep:
    log:
        f"{ROOT}/logs/keep.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        kept=lambda _: [
            (result.path, result.digest)
            for result in plan.results.values()
            if result.has_current_settings and result.stored.digest != result.digest
        ],
    script:
        "../scripts/keep_results.py"
