package io.jrxe.cli.compatibility;

import static java.util.stream.Collectors.joining;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReference;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A program that was written against the released libraries still compiles and links. */
class ReleasedApiTest {
    private final Facts facts = new Facts();

    @Test
    void everyExportedMemberIsStillThere() throws IOException, ReflectiveOperationException {
        for (ModuleDescriptor module : modules()) {
            for (ModuleDescriptor.Requires required : module.requires()) {
                if (required.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE)) {
                    facts.add("module " + module.name(), "requires transitive " + required.name());
                }
            }
            for (ModuleDescriptor.Exports export : module.exports()) {
                if (!export.isQualified()) {
                    facts.add("module " + module.name(), "exports " + export.source());
                    describePackage(export.source());
                }
            }
        }
        facts.assertKeeps("api");
    }

    private static List<ModuleDescriptor> modules() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(entry -> entry.endsWith("classes")
                        || entry.getFileName().toString().startsWith("rxe-"))
                .flatMap(entry -> ModuleFinder.of(entry).findAll().stream())
                .map(ModuleReference::descriptor)
                .toList();
    }

    private void describePackage(String name) throws ReflectiveOperationException {
        ClassFileImporter importer = new ClassFileImporter().withImportOption(new ImportOption.DoNotIncludeTests());
        for (JavaClass type : importer.importPackages(name)) {
            if (type.getPackageName().equals(name) && isVisible(type.reflect())) {
                describe(type.reflect());
            }
        }
    }

    private static boolean isVisible(Class<?> type) {
        return type == null || (Modifier.isPublic(type.getModifiers()) && isVisible(type.getEnclosingClass()));
    }

    private void describe(Class<?> type) throws ReflectiveOperationException {
        String subject = type.getName();
        facts.add(subject, "is " + kind(type));
        Stream.concat(Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .filter(parent ->
                        !parent.getTypeName().matches("java\\.lang\\.(Object|Record|Enum<.*|annotation.Annotation)"))
                .forEach(parent -> facts.add(subject, "extends " + name(parent)));
        for (Field field : type.getFields()) {
            if (isOurs(field)) {
                facts.add(subject, describe(field));
            }
        }
        Stream.concat(Stream.of(type.getConstructors()), Stream.of(type.getMethods()))
                .filter(member -> isOurs(member) && !isImplied(member))
                .forEach(member -> facts.add(subject, describe(member)));
        if (!type.isSealed() && !Modifier.isFinal(type.getModifiers()) && !type.isEnum()) {
            // One more abstract method would break every implementation, and every use of an annotation.
            long methods = Stream.of(type.getMethods())
                    .filter(method -> method.getDeclaringClass() != Annotation.class)
                    .filter(method -> Modifier.isAbstract(method.getModifiers()) && method.getDefaultValue() == null)
                    .count();
            facts.add(subject, "is open, with " + methods + " methods that have no default");
        }
    }

    private static String kind(Class<?> type) {
        if (type.isInterface()) {
            return type.isAnnotation() ? "an annotation" : "an interface";
        }
        if (type.isEnum()) {
            return "an enum";
        }
        return type.isRecord() ? "a record" : "a class";
    }

    private static boolean isOurs(Member member) {
        return !member.isSynthetic() && member.getDeclaringClass().getName().startsWith("io.jrxe.");
    }

    /** Whether the kind of the type already says that it has this method. */
    private static boolean isImplied(Executable member) {
        return member.getName().matches("equals|hashCode|toString")
                || (member.getDeclaringClass().isEnum() && member.getName().matches("values|valueOf"));
    }

    private static String describe(Field field) throws IllegalAccessException {
        if (field.isEnumConstant()) {
            return field.getName();
        }
        // The compiler copies a constant into the program that uses it.
        boolean constant = isStatic(field) && (field.getType().isPrimitive() || field.getType() == String.class);
        return (isStatic(field) ? "static " : "") + name(field.getGenericType()) + " " + field.getName()
                + (constant ? " = " + field.get(null) : "");
    }

    private static String describe(Executable member) {
        String head = member instanceof Method method
                ? (isStatic(method) ? "static " : "") + name(method.getGenericReturnType()) + " " + method.getName()
                : "new";
        String parameters = names(member.getGenericParameterTypes());
        String exceptions = names(member.getGenericExceptionTypes());
        return head + "(" + (member.isVarArgs() ? parameters.replaceFirst("\\[]$", "...") : parameters) + ")"
                + (exceptions.isEmpty() ? "" : " throws " + exceptions);
    }

    private static boolean isStatic(Member member) {
        return Modifier.isStatic(member.getModifiers());
    }

    private static String names(Type[] types) {
        return Stream.of(types).map(ReleasedApiTest::name).collect(joining(", "));
    }

    private static String name(Type type) {
        return type.getTypeName().replaceAll("io\\.jrxe\\.|java\\.(lang|util)\\.", "");
    }
}
