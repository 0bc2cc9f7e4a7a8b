/** The outcomes that the specification allows. It shares nothing with the product but the value types of the verbs. */
package io.jrxe.properties.model;
