rule draw_figure:
    input:
        lambda w: build.drawn_from(exhibit_of("figure", w.name)),
    output:
        f"{ROOT}/figures/{{name}}.pdf",
        report(
            f"{ROOT}/figures/{{name}}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        f"{ROOT}/figures/{{name}}.csv",
    log:
        f"{ROOT}/logs/figures/{{name}}.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        order=lambda w: exhibit_of("figure", w.name).order,
        caption=lambda w: exhibit_of("figure", w.name).exhibit.caption,
    script:
        "../scripts/run_order.py"


rule write_table:
    input:
        lambda w: build.drawn_from(exhibit_of("table", w.name)),
    output:
        report(f"{ROOT}/tables/{{name}}.csv", category="Tables", labels={"table": "{name}"}),
    log:
        f"{ROOT}/logs/tables/{{name}}.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        order=lambda w: exhibit_of("table", w.name).order,
    script:
        "../scripts/run_order.py"


rule write_report:
    input:
        lambda _: build.drawn_from(exhibit_of("report", "report")),
    output:
        f"{ROOT}/report.html",
    log:
        f"{ROOT}/logs/report.log",
    localrule: True
    conda:
        "../../envs/actionscape.yaml"
    params:
        order=lambda _: exhibit_of("report", "report").order,
    script:
        "../scripts/run_order.py"
