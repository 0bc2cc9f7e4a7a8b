package io.jrxe.learn.page;

import io.jrxe.learn.course.Course;
import io.jrxe.learn.course.Lesson;
import io.jrxe.learn.course.NarratedRun;
import io.jrxe.learn.story.Narration;
import io.jrxe.script.syntax.ParsedScript;
import io.jrxe.text.html.Html;
import io.jrxe.text.html.Page;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ResourceBundle;

/** The page of a lesson or of any script, and the site that holds the whole course. */
public final class LessonPage {
    public static final String INDEX = "index.html";

    private static final int MOST_LISTED = 12;
    private static final ResourceBundle GLOSSARY = ResourceBundle.getBundle("io.jrxe.learn.page.glossary", Locale.ROOT);

    private final Html html = new Html();

    private LessonPage() {}

    /** The pages by their file names. Every lesson is run for it. */
    public static Map<String, String> site(List<Lesson> lessons) throws IOException {
        Map<String, String> pages = new LinkedHashMap<>();
        pages.put(INDEX, new LessonPage().index(lessons));
        for (Lesson lesson : lessons) {
            pages.put(lesson.name() + ".html", new LessonPage().render(lesson, NarratedRun.of(lesson.script()), true));
        }
        return pages;
    }

    /** A page that stands alone. */
    public static String lesson(Lesson lesson, NarratedRun narrated) throws IOException {
        return narrated.change().isNone()
                ? new LessonPage().render(lesson, narrated, false)
                : script(lesson.script().text(), narrated);
    }

    /** Any script, with its comments as they stand. */
    public static String script(String text, NarratedRun narrated) throws IOException {
        return new LessonPage().render(text, narrated);
    }

    private String index(List<Lesson> lessons) throws IOException {
        String title = "InfiniBand transport, packet by packet";
        html.add("<main><div class=\"column\"><h1>{}</h1>", title);
        paragraphs(
                List.of(
                        "RDMA lets one machine send to another, or read and write its memory, with no help from the processor there. These lessons show the transport that makes it reliable, as RoCEv2 carries it. They assume no knowledge of RDMA.",
                        "Each is a script that the jrxe engine ran to make its page. Step through it with the arrow keys, and see every header, queue and timer. Each ends with something to change and a question."));
        html.add("<ol class=\"contents\">");
        for (Lesson lesson : lessons) {
            html.add(
                    "<li><a href=\"{}.html\">{}</a><p class=\"quiet\">Watch for {}</p></li>\n",
                    lesson.name(),
                    lesson.title(),
                    lesson.watchFor());
        }
        html.add("</ol><h2>Words</h2>");
        glossary();
        html.add("</div></main>");
        return finish(title);
    }

    private String render(Lesson lesson, NarratedRun narrated, boolean inSite) throws IOException {
        html.add("<main><div class=\"column\">");
        if (inSite) {
            links(lesson, "Course");
        }
        html.add("<h1><span class=\"quiet\">Lesson {}:</span> {}</h1>", lesson.number(), lesson.title());
        paragraphs(lesson.introduction());
        html.add("<p class=\"caution\"><strong>Watch for</strong> {}</p></div>", lesson.watchFor())
                .add(Player.render(narrated.story()))
                .add("<div class=\"column\"><h2>In short</h2>");
        paragraphs(lesson.summary());
        verdict(narrated);

        html.add("<h2>Something to change</h2><p>{}</p><pre>{}</pre>", lesson.suggestion(), lesson.suggestedCommand())
                .add("<details id=\"change\"><summary>Show that run</summary>");
        markHint();
        html.add(Player.still(
                        NarratedRun.of(lesson.script(), lesson.suggestedChange())
                                .story(),
                        "change"))
                .add("</details>");

        html.add(
                "<h2>A question</h2><p>{}</p><details id=\"answer\"><summary>Show the answer</summary>",
                lesson.question());
        paragraphs(Narration.paragraphs(lesson.answer().program().introduction()));
        html.add(Player.still(NarratedRun.of(lesson.answer()).story(), "answer"))
                .add("</details>");

        html.add("<h2>The script</h2><p>To edit it and run your own version:</p>")
                .add("<pre>jrxe learn {} --export my.rxe\njrxe learn my.rxe --html my.html</pre>", lesson.name());
        listing(lesson.script().text());
        html.add("<h2>Words</h2><details><summary>Show the glossary</summary>");
        glossary();
        html.add("</details>");
        if (inSite) {
            links(lesson, "Course, again");
        }
        html.add("</div></main>");
        return finish("Lesson " + lesson.number() + ": " + lesson.title());
    }

    private String render(String text, NarratedRun narrated) throws IOException {
        ParsedScript program = narrated.recording().program();
        String title = program.title().isEmpty() ? narrated.recording().source() : program.title();
        boolean changed = !narrated.change().isNone();
        html.add("<main><div class=\"column\"><h1>{}</h1>", title);
        if (changed) {
            html.add(
                    "<p class=\"caution\">Changed by <code>{}</code>. The narration is left out, since it may no longer be true.</p>",
                    narrated.change().flags());
            markHint();
        } else {
            paragraphs(Narration.paragraphs(program.introduction()));
        }
        verdict(narrated);
        html.add("</div>").add(Player.render(narrated.story())).add("<div class=\"column\">");
        if (changed) {
            html.add("<h2>What differs</h2>");
            list("New", narrated.fresh());
            list("No longer", narrated.gone());
        } else {
            paragraphs(Narration.paragraphs(program.conclusion()));
        }
        listing(text);
        html.add("</div></main>");
        return finish(title);
    }

    private void links(Lesson lesson, String label) {
        html.add("<nav aria-label=\"{}\"><a href=\"{}\">All lessons</a>", label, INDEX);
        Course.neighbour(lesson, -1)
                .ifPresent(name -> html.add("<a rel=\"prev\" href=\"{}.html\">Previous: {}</a>", name, name));
        Course.neighbour(lesson, 1)
                .ifPresent(name -> html.add("<a rel=\"next\" href=\"{}.html\">Next: {}</a>", name, name));
        html.add("</nav>");
    }

    private void glossary() {
        html.add("<dl>");
        Collections.list(GLOSSARY.getKeys()).stream()
                .sorted()
                .forEach(word -> html.add("<dt>{}</dt><dd>{}</dd>", word, GLOSSARY.getString(word)));
        html.add("</dl>");
    }

    private void verdict(NarratedRun narrated) {
        narrated.verdict()
                .forEach(text -> html.add(
                        "<p class=\"verdict {}\">{}</p>", narrated.recording().passed() ? "quiet" : "caution", text));
    }

    private void markHint() {
        html.add("<p class=\"quiet\">A {} marks what does not happen without the change.</p>", NarratedRun.MARK);
    }

    private void list(String heading, List<String> happenings) {
        html.add("<h3>{}{}</h3><ul class=\"happenings\">", heading, happenings.isEmpty() ? ": nothing" : "");
        happenings.stream().limit(MOST_LISTED).forEach(happening -> html.add("<li>{}</li>", happening));
        if (happenings.size() > MOST_LISTED) {
            html.add("<li>and {} more</li>", happenings.size() - MOST_LISTED);
        }
        html.add("</ul>");
    }

    private void listing(String text) {
        html.add("<details id=\"script\"><summary>Show the script</summary><ol class=\"listing\">");
        text.replaceFirst("^\ufeff", "").lines().forEach(line -> html.add("<li>{}</li>", line.replace('\t', ' ')));
        html.add("</ol></details>");
    }

    private void paragraphs(List<String> texts) {
        texts.forEach(text -> html.add("<p>{}</p>\n", text));
    }

    private String finish(String title) throws IOException {
        return Page.render(title, html, LessonPage.class, "lesson");
    }
}
