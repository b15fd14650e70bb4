package io.zonewarden.platform.kube;

/** Which objects of a kind to list or watch. "" selects everything. */
public record Selection(String namespace, String labels, String fields, boolean metadataOnly) {
    public static final Selection ALL = new Selection("", "", "", false);

    public static Selection in(String namespace) {
        return new Selection(namespace, "", "", false);
    }

    public Selection withLabels(String selector) {
        return new Selection(namespace, selector, fields, metadataOnly);
    }

    public Selection named(String name) {
        return new Selection(namespace, labels, "metadata.name=" + name, metadataOnly);
    }

    public Selection onlyMetadata() {
        return new Selection(namespace, labels, fields, true);
    }
}
