// A small window from which the files or addresses that it is given can be dragged, as from a file manager.

#include <gtk/gtk.h>

static void give(GtkWidget *window, GdkDragContext *drag, GtkSelectionData *data, guint info,
                 guint time, gpointer uris) {
    gtk_selection_data_set_uris(data, uris);
}

int main(int count, char **arguments) {
    gtk_init(&count, &arguments);
    char **uris = g_new0(char *, count);
    for (int at = 1; at < count; at++)
        uris[at - 1] = g_file_get_uri(g_file_new_for_commandline_arg(arguments[at]));

    GtkWidget *window = gtk_window_new(GTK_WINDOW_TOPLEVEL);
    gtk_window_set_title(GTK_WINDOW(window), "Drag source");
    gtk_drag_source_set(window, GDK_BUTTON1_MASK, NULL, 0, GDK_ACTION_COPY);
    gtk_drag_source_add_uri_targets(window);
    g_signal_connect(window, "drag-data-get", G_CALLBACK(give), uris);
    gtk_widget_show(window);
    gtk_main();
}
