package io.zonewarden.cli.check;

import io.zonewarden.cli.common.CommandFailure;
import io.zonewarden.cli.common.ExitCode;
import io.zonewarden.platform.config.Environment;
import io.zonewarden.platform.yaml.FieldPath;
import io.zonewarden.platform.yaml.ManifestException;
import io.zonewarden.platform.yaml.Position;
import io.zonewarden.platform.yaml.Source;
import io.zonewarden.platform.yaml.Sources;
import io.zonewarden.platform.yaml.Variables;
import io.zonewarden.webhook.clusterspec.findings.Finding;
import io.zonewarden.webhook.clusterspec.findings.Rule;
import io.zonewarden.webhook.clusterspec.findings.RuleSettings;
import io.zonewarden.webhook.podsecurity.PodSecurity;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.PatternSyntaxException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "check",
        description =
                "Check Cluster API's objects, Zonewarden's own, Pharos files, Pods and workloads, without a cluster.",
        sortOptions = false,
        footer = {
            "",
            "Exits with 0 if all is fine, 1 on findings, and 2 if input could not be read.",
            "",
            "  zonewarden check clusters/",
            "  kustomize build . | zonewarden check --level restricted -"
        })
public final class CheckCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        JSON,
        SARIF
    }

    enum Colour {
        AUTO,
        ALWAYS,
        NEVER
    }

    @Parameters(
            arity = "1..*",
            paramLabel = "FILE",
            description = "A YAML or JSON file, a folder, or - for standard input.")
    private List<String> files = new ArrayList<>();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text (the default), json or sarif.")
    private Format format = Format.TEXT;

    @Option(names = "--strict", description = "Fail on warnings too.")
    private boolean strict;

    @Option(names = "--warn", split = ",", paramLabel = "RULE", description = "Turn these rules down to warnings.")
    private List<String> warn = new ArrayList<>();

    @Option(names = "--off", split = ",", paramLabel = "RULE", description = "Turn these rules off.")
    private List<String> off = new ArrayList<>();

    @Option(names = "--exclude", paramLabel = "GLOB", description = "Leave out files and folders by name or path.")
    private List<String> excludes = new ArrayList<>();

    @Option(names = "--var", paramLabel = "NAME=VALUE", description = "A value for a clusterctl template's variable.")
    private Map<String, String> variables = new HashMap<>();

    @Option(
            names = "--var-file",
            paramLabel = "FILE",
            description = "Values from a YAML file, or from NAME=VALUE lines.")
    private List<Path> variableFiles = new ArrayList<>();

    @Option(names = "--render", description = "Run your kustomize and helm, and check their output.")
    private boolean render;

    @Option(
            names = "--kustomize-option",
            paramLabel = "OPTION",
            description =
                    "Pass this to kustomize build, as in --kustomize-option=--load-restrictor=LoadRestrictionsNone. It implies --render, and may be repeated.")
    private List<String> kustomizeOptions = new ArrayList<>();

    @Option(names = "--no-hosts", description = "Pharos files get their hosts from Terraform.")
    private boolean noHosts;

    @Option(
            names = "--level",
            paramLabel = "LEVEL",
            description =
                    "privileged, baseline or restricted. Default: that of a Namespace in the input, else baseline.")
    private String level = "";

    @Option(
            names = "--version",
            paramLabel = "VERSION",
            description = "Of the Pod Security Standards, such as v1.34. Default: the Namespace's, else latest.")
    private String version = "";

    @Option(names = "--with-defaults", description = "Judge pods after the defaults that admission fills in.")
    private boolean withDefaults;

    @Option(names = "--color", paramLabel = "WHEN", description = "auto (the default), always or never.")
    private Colour colour = Colour.AUTO;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help message and exit.")
    @SuppressWarnings("UnusedVariable") // Declared here because our --version displaces the standard pair.
    private boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec spec;

    private final InputStream standardInput;
    private final Environment environment;

    CheckCommand() {
        this(System.in, Environment.system());
    }

    CheckCommand(InputStream standardInput, Environment environment) {
        this.standardInput = standardInput;
        this.environment = environment;
    }

    @Override
    public Integer call() {
        CheckOptions options = options();
        Checker checker = new Checker(options, environment);
        List<Source> sources = sources();
        PrintWriter out = spec.commandLine().getOut();
        CheckReport report = switch (format) {
            case TEXT -> new CheckTextReport(out, spec.commandLine().getErr(), coloured());
            case JSON -> new CheckJsonReport(out);
            case SARIF -> new CheckSarifReport(out);
        };
        Summary summary = warnIfNothingChecked(checker.run(sources, report::add), options.rules(), report);
        report.finish(summary);
        out.flush();
        if (summary.unread() > 0) {
            return ExitCode.FAILED;
        }
        if (files.contains("-") && summary.checked() + summary.skipped() == 0) {
            throw new CommandFailure("standard input is empty; see whether the command before the pipe failed");
        }
        return summary.errors() > 0 || (strict && summary.warnings() > 0) ? ExitCode.FINDINGS : ExitCode.FINE;
    }

    private Summary warnIfNothingChecked(Summary summary, RuleSettings rules, CheckReport report) {
        if (summary.checked() > 0 || summary.unread() > 0 || rules.off().contains(Rule.NOTHING_CHECKED)) {
            return summary;
        }
        Finding finding = new Finding(
                Rule.NOTHING_CHECKED,
                FieldPath.ROOT,
                "nothing was checked, as no document is of a kind that has rules; check the path, or render the charts and templates that hold your workloads",
                "");
        report.add(new Diagnostic(
                files.get(0).equals("-") ? Sources.STANDARD_INPUT : files.get(0), Position.START, "", finding));
        return summary.withOneMoreWarning();
    }

    private Variables variables() {
        Map<String, String> values = new HashMap<>();
        variableFiles.forEach(
                file -> values.putAll(Variables.read(Source.of(file)).values()));
        values.putAll(variables);
        return new Variables(values);
    }

    private CheckOptions options() {
        return new CheckOptions(
                RuleSettings.from(environment).and(rules("--warn", warn), rules("--off", off)),
                parsed("--level", level, PodSecurity::level, "use privileged, baseline or restricted"),
                parsed("--version", version, PodSecurity::version, "use latest, or a Kubernetes version such as v1.34"),
                withDefaults,
                noHosts,
                variables(),
                render || !kustomizeOptions.isEmpty(),
                kustomizeOptions);
    }

    private static List<Rule> rules(String option, List<String> ids) {
        return ids.stream()
                .flatMap(id -> parsed(option, id.strip(), Rule::byId, Rule.remedyFor(id)).stream())
                .toList();
    }

    private static <T> Optional<T> parsed(
            String option, String text, Function<String, Optional<T>> parser, String remedy) {
        if (text.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(parser.apply(text)
                .orElseThrow(() -> new CommandFailure(option + " \"" + text + "\" is not valid: " + remedy)));
    }

    private List<Source> sources() {
        try {
            List<Source> sources = Sources.find(files, standardInput, excluded());
            if (sources.isEmpty() && excludes.isEmpty()) {
                throw new CommandFailure(
                        "no .yaml, .yml or .json file is in " + String.join(", ", files) + "; check the path");
            }
            return sources;
        } catch (ManifestException e) {
            throw new CommandFailure(String.valueOf(e.getMessage()));
        }
    }

    /** A glob matches any run of a path's parts, so a folder's name excludes all that is below it. */
    private Predicate<Path> excluded() {
        List<PathMatcher> matchers = new ArrayList<>();
        for (String glob : excludes) {
            String bare = glob.replaceAll("^\\./|/$", "");
            try {
                for (String pattern : List.of(bare, "**/" + bare, bare + "/**", "**/" + bare + "/**")) {
                    matchers.add(FileSystems.getDefault().getPathMatcher("glob:" + pattern));
                }
            } catch (PatternSyntaxException e) {
                throw new CommandFailure("--exclude \"" + glob + "\" is not a glob: " + e.getDescription());
            }
        }
        return path -> matchers.stream().anyMatch(matcher -> matcher.matches(path));
    }

    private boolean coloured() {
        return colour == Colour.AUTO ? ColourSupport.onStandardOutput(environment) : colour == Colour.ALWAYS;
    }
}
